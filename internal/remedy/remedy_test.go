package remedy_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

type objects = fixture.Objects

// outline gives each step as its verb and object, or as "you".
func outline(c fixture.Case, snapshot *view.Snapshot) (steps []string) {
	short := regexp.MustCompile(`^kubectl (\w+) (\w+)\S*/(\S+).*`)
	for _, step := range fixture.Judge(snapshot, c.Options(), c.Now)[0].Rows[0].Remedy {
		if step.Action == nil {
			steps = append(steps, "you")
		} else {
			steps = append(steps, short.ReplaceAllString(step.Command, "$1 $2/$3"))
		}
	}
	return steps
}

// offering adds a PackageManifest for the first Subscription, with one channel. Its head comes first.
func offering(o objects, channel string, versions ...string) objects {
	sub := o.Only("Subscription")[0]
	var entries []string
	for _, version := range versions {
		entries = append(entries, "{name: "+sub.GetName()+".v"+version+"}")
	}
	return o.With(fixture.Parse(`
apiVersion: packages.operators.coreos.com/v1
kind: PackageManifest
metadata: {name: %[1]s, namespace: %[2]s}
status:
  catalogSource: example-operators
  catalogSourceNamespace: openshift-marketplace
  channels: [{name: %[3]s, currentCSV: %[1]s.v%[4]s, entries: [%[5]s]}]`, sub.GetName(),
		sub.GetNamespace(), channel, versions[0], strings.Join(entries, ", ")))
}

func TestStepsFitTheState(t *testing.T) {
	const (
		wake         = "annotate operandregistries/common-service"
		deleteNew    = "delete clusterserviceversions/booking-operator.v1.1.0"
		adopt        = "patch subscriptions/page-operator"
		pointAtOld   = "patch subscriptions/booking-operator"
		reinstateOld = "patch clusterserviceversions/booking-operator.v1.0.0"
	)
	newCSVGone := func(o objects) objects { return o.Without("ClusterServiceVersion/booking-operator.v1.1.0") }
	planGone := func(o objects) objects { return o.Without("InstallPlan") }
	manual := func(o objects) objects { return hazards["manual approval"](o) }
	for name, test := range map[string]struct {
		of   string
		edit func(objects) objects
		want []string
	}{
		"a rollback": {
			of:   "upgrade-rolled-back",
			want: []string{deleteNew, pointAtOld, reinstateOld},
		},
		"a rollback after its first step": {
			of:   "upgrade-rolled-back",
			edit: newCSVGone,
			want: []string{pointAtOld, reinstateOld},
		},
		"a rollback after its second step": {
			of:   "upgrade-rolled-back",
			want: []string{reinstateOld},
			edit: func(o objects) objects {
				return newCSVGone(o).
					Patch("Subscription", "status: {conditions: null, installedCSV: booking-operator.v1.0.0, "+
						"currentCSV: booking-operator.v1.0.0}")
			},
		},
		"a rollback needs no approval": {
			of:   "upgrade-rolled-back",
			edit: manual,
			want: []string{deleteNew, pointAtOld, reinstateOld},
		},
		"the same version is still wanted": {of: "upgrade-image-pull", want: []string{"you", "you"}},
		"a fixed version is wanted": {of: "upgrade-image-pull", want: []string{deleteNew, pointAtOld, reinstateOld},
			edit: func(o objects) objects { return offering(o.Replace(`"v1.1"`, `"v1.2"`), "v1.2", "1.2.0") }},
		"only the channel's number says so": {
			of:   "upgrade-image-pull",
			want: []string{"you", "you", "you", "you", "you"},
			edit: func(o objects) objects { return o.Replace(`"v1.1"`, `"v1.2"`) },
		},
		"the channel goes on to a newer version": {
			of:   "channel-number-is-not-the-version",
			want: []string{"you", "you"},
			edit: func(o objects) objects { return offering(o, "v3", "5.0.2", "5.0.1", "5.0.0") },
		},
		"the channel has dropped the version": {
			of: "channel-number-is-not-the-version",
			want: []string{
				"delete clusterserviceversions/booking-operator.v5.0.1",
				pointAtOld,
				"patch clusterserviceversions/booking-operator.v5.0.0",
			},
			edit: func(o objects) objects { return offering(o, "v3", "5.0.2", "5.0.0") },
		},
		"a deleted Subscription": {of: "orphaned-csv", want: []string{wake, adopt},
			edit: func(o objects) objects {
				return o.Without("Subscription").Patch("OperandRequest", "status: {phase: Running}")
			}},
		"a deleted Subscription that needs approval": {of: "orphaned-csv", want: []string{wake, adopt},
			edit: func(o objects) objects {
				return manual(o.Without("Subscription").Patch("OperandRequest", "status: {phase: Running}"))
			}},
		"an orphan":                     {of: "orphaned-csv", want: []string{adopt, wake}},
		"an orphan that needs approval": {of: "orphaned-csv", edit: manual, want: []string{adopt, wake}},
		"an orphan whose pod restarts": {of: "orphaned-csv", want: []string{adopt, wake},
			edit: func(o objects) objects { return o.Patch("ClusterServiceVersion", "status: {phase: Installing}") }},
		"an orphan that lacks a requirement": {
			of:   "orphaned-csv",
			edit: cannotBeAdopted,
			want: []string{"delete clusterserviceversions/page-operator.v1.0.0"},
		},
		"an orphan that ODLM would delete": {
			of:   "orphaned-csv",
			want: []string{"patch clusterserviceversions/page-operator.v1.0.0", adopt, wake},
			edit: func(o objects) objects { return o.Patch("ClusterServiceVersion", "metadata: {labels: null}") },
		},
		"a Subscription that was deleted during an upgrade": {
			of:   "upgrade-image-pull",
			want: []string{wake, "patch subscriptions/booking-operator"},
			edit: func(o objects) objects { return o.Without("Subscription") },
		},
		"a person's own Subscription is never deleted": {of: "csv-deleted", want: []string{"you", "you", "you"},
			edit: func(o objects) objects { return o.Patch("Subscription", "metadata: {labels: null}") }},
		"an older channel for a first install": {
			of: "installplan-api-missing",
			want: []string{
				"delete subscriptions/probe-operator",
				"delete clusterserviceversions/probe-operator.v1.0.0",
				wake,
			},
			edit: func(o objects) objects {
				return offering(o.Replace(`"v1.0"`, `"v0.9"`), "v0.9", "0.9.0").
					Patch("Subscription", "metadata: {generation: 2}")
			},
		},
		"a plan that is not approved is never retried": {of: "installplan-api-missing", want: []string{"you", "you"},
			edit: func(o objects) objects { return o.Patch("InstallPlan", "spec: {approved: false}") }},
		"the failed plan of a first install was deleted": {
			of:   "installplan-api-missing",
			edit: planGone,
			want: []string{
				"delete subscriptions/probe-operator",
				"delete clusterserviceversions/probe-operator.v1.0.0",
				wake,
			},
		},
		"the failed plan of an upgrade was deleted": {
			of:   "failed-upgrade-plan",
			edit: planGone,
			want: []string{
				"delete clusterserviceversions/monitor-operator.v1.1.0",
				"patch subscriptions/monitor-operator",
				"patch clusterserviceversions/monitor-operator.v1.0.0",
			},
		},
		"a ServiceAccount was deleted, long after the plan": {of: "installplan-api-missing", want: []string{"you"},
			edit: func(o objects) objects {
				return planGone(o).Patch("ClusterServiceVersion",
					"status: {conditions: [{phase: Succeeded}, {phase: Pending, reason: RequirementsNotMet}]}")
			}},
		"two channels with no number": {of: "healthy", want: []string{"patch subscriptions/docstore-operator", wake},
			edit: func(o objects) objects {
				return o.Replace(`"v1.0"`, `"stable"`).Patch("Subscription/docstore", "spec: {channel: stabel}")
			}},
		"an unpack Job that still tries": {of: "bundle-unpacking", want: []string{"you"}},
	} {
		c := fixture.Load(test.of)
		if test.edit != nil {
			c = c.Edited(test.edit)
		}
		assert.Equal(t, test.want, outline(c, c.Objects.Snapshot()), name)
	}
}

func TestStepThatIsDoneIsLeftOut(t *testing.T) {
	c := fixture.Load("installplan-api-missing")
	snapshot := c.Objects.Snapshot()
	assert.Equal(t, []string{"you", "patch installplans/install-ldd74"}, outline(c, snapshot))
	snapshot.APIs = map[schema.GroupVersion][]string{
		{Group: "monitoring.coreos.com", Version: "v1"}: {"ServiceMonitor"},
	}
	assert.Equal(t, []string{"patch installplans/install-ldd74"}, outline(c, snapshot))
	assert.NotContains(t, fixture.Judge(snapshot, c.Options(), c.Now)[0].Rows[0].Advice, "Install what")
}

func TestNoCSVIsDeletedWhileThePackageServerGivesErrors(t *testing.T) {
	c := fixture.Load("upgrade-rolled-back")
	snapshot := c.Objects.Snapshot()
	assert.NotContains(t, outline(c, snapshot), "you")
	snapshot.MarkGap(view.Gap{
		Obstacle:  view.Unavailable,
		Kind:      view.PackageKind.GroupKind(),
		Namespace: c.Objects.Only("Subscription")[0].GetNamespace(),
	})
	assert.Equal(t, []string{"you", "you", "you", "you", "you"}, outline(c, snapshot))
}

func TestRegistryOfIBMIsNeverToBeEdited(t *testing.T) {
	c := fixture.Load("channel-not-offered")
	assert.Contains(t, c.Judge()[0].Rows[0].Remedy[0].Text, "in OperandRegistry")
	row := c.Edited(func(o objects) objects {
		return o.Patch("OperandRegistry", `metadata: {labels: {operator.ibm.com/managedByCsOperator: "true"}}`)
	}).Judge()[0].Rows[0]
	assert.NotContains(t, row.Advice+row.Remedy[0].Text, "in OperandRegistry")
}

func TestNamesAreQuoted(t *testing.T) {
	action := remedy.Action{Verb: remedy.Delete, Kind: view.SubscriptionKind, Namespace: "a b", Name: "x'; rm -rf ~"}
	assert.Equal(t, `kubectl delete 'subscriptions.operators.coreos.com/x'\''; rm -rf ~' -n 'a b'`, action.Command())
}
