package diagnose

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Status is the state of one row.
type Status string

// The statuses.
const (
	Error          Status = "Error"
	Unknown        Status = "Unknown"
	Pending        Status = "Pending"
	Deleting       Status = "Deleting"
	Installing     Status = "Installing"
	Upgrading      Status = "Upgrading"
	UpgradeBlocked Status = "UpgradeBlocked"
	Installed      Status = "Installed"
	Skipped        Status = "Skipped"
)

var worstFirst = []Status{Error, Unknown, Pending, Deleting, Installing, Upgrading, UpgradeBlocked, Installed, Skipped}

// Rank is lower for a worse status.
func (s Status) Rank() int { return slices.Index(worstFirst, s) }

// Available reports whether the status lets its request count as Available.
func (s Status) Available() bool { return s == Upgrading || s == UpgradeBlocked || s.Settled() }

// Settled reports whether nothing is left to do or to mend.
func (s Status) Settled() bool { return s == Installed || s == Skipped }

// UnderWay reports whether the status is expected to change with no repair.
func (s Status) UnderWay() bool {
	return s == Installing || s == Upgrading || s == Pending || s == Deleting
}

// Culprit is the object to look at.
type Culprit struct {
	Group     string `json:"-"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func culprit(kind schema.GroupVersionKind, namespace, name string) Culprit {
	const longestName = 253
	return Culprit{kind.Group, text.Clean(kind.Kind), text.Clean(namespace), text.Cut(text.Clean(name), longestName)}
}

func culpritOf(kind schema.GroupVersionKind, object metav1.Object) Culprit {
	return culprit(kind, object.GetNamespace(), object.GetName())
}

func (c Culprit) String() string {
	if c.Namespace == "" {
		return c.Kind + " " + c.Name
	}
	return c.Kind + " " + c.Namespace + "/" + c.Name
}

// Cause tells one fault from another.
type Cause struct {
	Reason  string
	Culprit Culprit
}

// Row is the verdict on one operator or operand. Its JSON is a public contract.
type Row struct {
	// Namespace is set on the rows of plain Subscriptions only.
	Namespace        string    `json:"namespace,omitempty"`
	Service          string    `json:"service"`
	Status           Status    `json:"status"`
	Reason           string    `json:"reason"`
	Message          string    `json:"message"`
	Culprit          Culprit   `json:"culprit,omitzero"`
	Since            time.Time `json:"since,omitzero"`
	SinceApproximate bool      `json:"sinceApproximate,omitempty"`
	Advice           string    `json:"advice,omitempty"`
	Link             string    `json:"link,omitempty"`
	Facts

	// Warn is set once the row deserves a Warning.
	Warn bool `json:"-"`
	// Relapse marks a crash loop that came back after a short spell of good health.
	Relapse bool `json:"-"`

	// Outage is set if the row is not based on current objects.
	Outage *view.Gap `json:"-"`

	// provisional is set during an outage that is still short enough to wait for.
	provisional bool
	stage       reasons.Stage
	bystander   bool
	memory      memory
}

// Facts are what a row says of its objects, whatever its verdict.
type Facts struct {
	Version           string `json:"version,omitempty"`
	CSV               string `json:"csv,omitempty"`
	CSVPhase          string `json:"csvPhase,omitempty"`
	SubscriptionState string `json:"subscriptionState,omitempty"`
	InstallPlan       string `json:"installPlan,omitempty"`

	OperatorNamespace string `json:"-"`
	// OperandOf names the operator's row, on the row of an operand.
	OperandOf string `json:"-"`
	// RunningVersion differs from Version during an upgrade.
	RunningVersion string `json:"-"`
	Times          *Times `json:"-"`
}

// Cause returns the row's reason and culprit.
func (r *Row) Cause() Cause { return Cause{r.Reason, r.Culprit} }

// Elapsed is how long the row's cause has lasted.
func (r *Row) Elapsed(now time.Time) time.Duration { return max(now.Sub(r.Since), 0) }

// Pinned reports whether the row is a running operator whose upgrade awaits approval, as people often intend.
func (r *Row) Pinned() bool {
	return r.Status == UpgradeBlocked && r.Reason == conditions.ReasonApprovalRequired
}

// Compare orders rows worst first: by status, a cause before a bystander, the earlier stage, then the name.
func Compare(a, b *Row) int {
	if order := cmp.Or(
		cmp.Compare(a.Status.Rank(), b.Status.Rank()),
		cmp.Compare(rank(a.bystander), rank(b.bystander)),
		cmp.Compare(a.stage, b.stage),
	); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Namespace, b.Namespace))
}

func rank(later bool) int {
	if later {
		return 1
	}
	return 0
}

// Group is the rows that share a cause, worst first.
type Group []*Row

// GroupByCause groups sorted rows, and keeps their order.
func GroupByCause(rows []*Row) []Group {
	var groups []Group
	position := map[Cause]int{}
	for _, row := range rows {
		i, known := position[row.Cause()]
		if !known {
			i, groups = len(groups), append(groups, nil)
			position[row.Cause()] = i
		}
		groups[i] = append(groups[i], row)
	}
	return groups
}

// Services names the group's rows, each once.
func (g Group) Services() []string {
	var names []string
	for _, row := range g {
		if !slices.Contains(names, row.Service) {
			names = append(names, row.Service)
		}
	}
	return names
}
