package finding

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Times are the milestones of one install or upgrade, as its objects date them. Any may be zero.
type Times struct {
	// Subscribed is zero for an upgrade, whose start nothing dates.
	Subscribed   time.Time
	Planned      time.Time
	PlanFinished time.Time
	// Created is that of the CSV, or else of the Deployment or operand.
	Created time.Time
	// Finished is the first success, or the time since which an operand is ready.
	Finished time.Time

	// PlanOpen and Open tell a stage that goes on from one whose end is not on record.
	PlanOpen, Open bool
	// Ran is set if the objects show that the service has worked at some time.
	Ran bool
	// UID is that of the CSV, or else of the Deployment.
	UID types.UID
}

// Started is the first milestone on record.
func (t *Times) Started() time.Time { return when.Earliest(t.Subscribed, t.Planned, t.Created) }

// Result is the finding for one operator or operand, and the state around it. It becomes one row.
type Result struct {
	*Finding
	Service string
	// Operand is zero on the result for an operator.
	Operand odlm.Resource
	Details Details
	// Runs is zero unless the installed version runs.
	Runs Proof
	// Upgrading means that the next version is being installed.
	Upgrading bool
	// UpToDate means that the version that runs is known to be the newest of the channel that is asked for.
	UpToDate bool
	Deleting bool
	Site     *Site
	// Restarts is a crash loop of an operator that is Ready now. It stands before the finding until it expires.
	Restarts *Finding
	// HeadUnknown is set on a running operator if its catalog does not say what the newest version is.
	HeadUnknown bool
	// ChannelChanged is then set if the Subscription seems to have moved to another version's channel, at that time.
	ChannelChanged time.Time
	// Unseen is what the finding depends on, and could not be read.
	view.Unseen
}

// Serves reports whether the result lets its request count as Available, however long it lasts.
func (r Result) Serves() bool { return r.servesWith(r.Finding) }

func (r Result) servesWith(f *Finding) bool {
	return f.Reason.Status.Settled() || ((r.Running() || f.OldPodsStillServe) && !f.FailsRequest())
}

// Running reports whether the installed version runs.
func (r Result) Running() bool { return r.Runs != Proof{} }

// Details are what a row says of its objects, whatever its verdict.
type Details struct {
	// Outcome is set by a forecast alone.
	Outcome           Outcome `json:"outcome,omitempty"`
	Version           string  `json:"version,omitempty"`
	CSV               string  `json:"csv,omitempty"`
	CSVPhase          string  `json:"csvPhase,omitempty"`
	SubscriptionState string  `json:"subscriptionState,omitempty"`
	Channel           string  `json:"channel,omitempty"`
	InstallPlan       string  `json:"installPlan,omitempty"`

	OperatorNamespace string `json:"-"`
	// Helm is set on the row of an operator that does not come from OLM.
	Helm bool `json:"-"`
	// OperandOf names the operator's row, on the row of an operand.
	OperandOf string `json:"-"`
	// RunningVersion and WantedVersion differ during an install or an upgrade.
	RunningVersion string `json:"runningVersion,omitempty"`
	WantedVersion  string `json:"wantedVersion,omitempty"`
	Times          *Times `json:"-"`
}

// OperandRow names the row of a service's operand.
func OperandRow(service string, operand odlm.Resource) string {
	return service + "/" + operand.Kind + "/" + operand.Name
}
