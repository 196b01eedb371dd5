package diagnose_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// kindLog notes each kind that is asked for. Hiding any other can change nothing.
type kindLog struct {
	view.Source
	asked sets.Set[schema.GroupKind]
}

func (l kindLog) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	l.asked.Insert(query.Kind.GroupKind())
	return l.Source.Read(query)
}

// start is what a command is given: a request, a Subscription or any other object.
type start struct {
	name string
	kind schema.GroupKind
	look func(*diagnose.Diagnoser, *view.View) *diagnose.Report
}

func startsOf(o objects, snapshot *view.Snapshot, now time.Time) (starts []start) {
	whole := &view.View{Source: snapshot}
	builtIn := []schema.GroupVersionKind{
		view.DeploymentKind, view.StatefulSetKind, view.JobKind, view.PodKind, view.ClaimKind, view.BindInfoKind,
		view.CSVKind, view.InstallPlanKind, view.CatalogKind,
	}
	for _, object := range o {
		kind := object.GroupVersionKind()
		resource := odlm.Resource{
			APIVersion: object.GetAPIVersion(),
			Kind:       kind.Kind,
			Namespace:  object.GetNamespace(),
			Name:       object.GetName(),
		}
		s := start{name: kind.Kind + "/" + resource.Name, kind: kind.GroupKind()}
		switch {
		case kind == view.RequestKind:
			request, _ := whole.Request(resource.Namespace, resource.Name)
			s.look = func(d *diagnose.Diagnoser, v *view.View) *diagnose.Report {
				return d.Request(v, request, nil, now)
			}
		case kind == view.SubscriptionKind:
			sub, _ := whole.Subscription(resource.Namespace, resource.Name)
			s.look = func(d *diagnose.Diagnoser, v *view.View) *diagnose.Report {
				return d.Subscription(v, sub, nil, now)
			}
		case slices.Contains(builtIn, kind), view.IsOperandKind(s.kind) && !view.HasOwnType(s.kind):
			operand, _ := whole.Operand(resource)
			if operand == nil {
				continue
			}
			s.look = func(d *diagnose.Diagnoser, v *view.View) *diagnose.Report {
				return d.Object(v, resource, operand, nil, now)
			}
		default:
			continue
		}
		starts = append(starts, s)
	}
	return starts
}

// Each command is its options, and when it exits with 0.
var commands = []struct {
	name                  string
	watching, allOperands bool
	passes                func(*diagnose.Report) bool
}{
	{name: "status", passes: isAvailable},
	{name: "status --all-operands", allOperands: true, passes: isAvailable},
	{name: "wait", watching: true, passes: (*diagnose.Report).Delivered},
	// An older fault has used up its patience, as it has in a wait that has run for long.
	{name: "a long wait --all-operands", allOperands: true, passes: (*diagnose.Report).Delivered},
}

func isAvailable(r *diagnose.Report) bool { return r.Worst().Available() }

func wholeCases() []fixture.Case {
	cases := slices.Clone(fixture.Cases())
	for _, v := range variants {
		if v.edit != nil && v.prepare == nil && !v.incomplete {
			c := fixture.Load(v.of).Edited(v.edit)
			c.Name = v.name
			c.Now = c.Now.Add(v.later)
			cases = append(cases, c)
		}
	}
	made := madeClusters()
	maps.Copy(made, tenantClusters())
	maps.Copy(made, machineryClusters())
	for name, o := range made {
		for _, later := range []time.Duration{time.Minute, time.Hour} {
			cases = append(cases, fixture.Case{
				Name:    fmt.Sprint(name, later),
				Objects: o.CreatedNow(),
				Now:     time.Now().Add(later),
			})
		}
	}
	return cases
}

func TestHidingAKindGivesNoAllClearAndNoError(t *testing.T) {
	broken := 0
	healthy := 0
	for _, c := range wholeCases() {
		snapshot := c.Snapshot()
		for _, s := range startsOf(c.Objects, snapshot, c.Now) {
			for _, command := range commands {
				options := c.Options()
				options.Watching = command.watching
				options.AllOperands = options.AllOperands || command.allOperands
				look := func(source view.Source) *diagnose.Report {
					return s.look(diagnose.New(options), &view.View{Source: source})
				}
				asked := sets.New[schema.GroupKind]()
				seen := look(kindLog{snapshot, asked})
				if command.passes(seen) {
					healthy++
				} else {
					broken++
				}
				// Without the subject's own kind, a command finds nothing and fails.
				for kind := range asked.Delete(s.kind) {
					for _, gap := range []view.Gap{
						{Obstacle: view.Forbidden, Kind: kind},
						{Obstacle: view.Unavailable, Kind: kind, Since: c.Now},
					} {
						blind := look(fixture.Hide(snapshot, gap))
						where := fmt.Sprintf("%s: %s %s, %s %s", c.Name, command.name, s.name, kind.Kind, gap.Obstacle)
						assert.False(t, command.passes(blind) && !command.passes(seen), "%s: an all-clear", where)
						assert.False(t, blind.Worst() == diagnose.Error && command.passes(seen) && !seen.Warns(),
							"%s: an Error", where)
					}
				}
			}
		}
	}
	require.Greater(t, broken, 1000)
	require.Greater(t, healthy, 1000)
}

func TestHidingAKindGivesATenantNoAllClear(t *testing.T) {
	broken := 0
	for _, c := range wholeCases() {
		snapshot := c.Snapshot()
		options := c.Options()
		options.ForSurvey = true
		for _, namespace := range namespacesOf(c.Objects) {
			passes := func(source view.Source) bool {
				v := &view.View{Source: source}
				d := diagnose.New(options)
				var reports []*diagnose.Report
				requests, _ := v.Requests(namespace)
				for _, request := range requests {
					reports = append(reports, d.Request(v, request, nil, c.Now))
				}
				reports = append(reports, d.Survey(v, namespace, reports, nil, c.Now)...)
				return !slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !isAvailable(r) })
			}
			asked := sets.New[schema.GroupKind]()
			if passes(kindLog{snapshot, asked}) {
				continue
			}
			broken++
			for kind := range asked {
				blind := fixture.Hide(snapshot, view.Gap{Obstacle: view.Forbidden, Kind: kind})
				assert.False(t, passes(blind), "%s: status -n %q without %s", c.Name, namespace, kind)
			}
		}
	}
	require.Greater(t, broken, 500)
}

// namespacesOf also has the empty name, which stands for all.
func namespacesOf(o objects) []string {
	namespaces := sets.New("")
	for _, object := range o {
		namespaces.Insert(object.GetNamespace())
	}
	return sets.List(namespaces)
}
