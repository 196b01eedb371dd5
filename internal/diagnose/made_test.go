package diagnose_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// These tests edit a made-up healthy install. With no patience, each finding shows at once.

func judgeAtOnce(snapshot *view.Snapshot) *diagnose.Report {
	return fixture.Judge(snapshot, diagnose.Options{}, time.Now())[0]
}

func TestChecksThatNoRecordedCaseReaches(t *testing.T) {
	const noCatalog = "no operators found from catalog catalog in namespace ns referenced by subscription db"
	unresolved := both(without("ClusterServiceVersion"), patch("Subscription", "status: null"))
	config := func(kind, state string) func(objects) objects {
		return with(
			`{apiVersion: operator.ibm.com/v1alpha1, kind: OperandConfig, metadata: {name: registry, namespace: ns},
			spec: {services: [{name: db, resources: [{apiVersion: batch/v1, kind: ` + kind +
				`, name: x}]}]}, status: {serviceStatus: {db: {customResourceStatus: {` + state + `}}}}}`)
	}
	for name, c := range map[string]struct {
		edit      func(objects) objects
		forbidden string
		want      string
	}{
		"Subscriptions cannot be read": {
			edit:      without("Subscription"),
			forbidden: "Subscription.operators.coreos.com",
			want:      "Unknown NotObservable",
		},
		"the entry names no package": {
			edit: both(without("Subscription"),
				patch("OperandRegistry", "spec: {operators: [{name: db, sourceName: c, sourceNamespace: ns}]}")),
			want: "Error PackageNotFound",
		},
		"a catalog called missing is down": {
			want: "Error CatalogSourceUnreachable",
			edit: both(unresolved, resolverSays(noCatalog),
				patch("CatalogSource", "status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}")),
		},
		"a catalog called missing is back": {edit: resolverSays(noCatalog), want: "Installed Succeeded"},
		"a catalog called missing is ready": {
			edit: both(unresolved, resolverSays(noCatalog+", subscription gone exists")),
			want: "Error ResolutionFailed",
		},
		"a ready catalog cannot be listed": {
			edit: both(unresolved, resolverSays("error using catalogsource ns/catalog: subscription gone exists")),
			want: "Error CatalogSourceUnreachable",
		},
		"the resolver names a deleted neighbour": {
			edit: resolverSays("constraints not satisfiable: subscription gone requires x"),
			want: "Installed Succeeded",
		},
		"the resolver names a deleted CSV": {
			edit: resolverSays("clusterserviceversion old exists and is not referenced by a subscription"),
			want: "Installed Succeeded",
		},
		"an older plan cannot unpack": {
			edit: both(objects.Applying, planSays("Bundle unpacking failed. Reason: DeadlineExceeded")),
			want: "Error BundleUnpackFailed",
		},
		"a finished Job was deleted": {
			edit: config("Job", "batch/v1@Job@ns@x: Running"),
			want: "Installed Succeeded",
		},
		"an operand cannot be read": {
			edit:      config("Job", ""),
			forbidden: "Job.batch",
			want:      "Unknown NotObservable",
		},
	} {
		snapshot := c.edit(fixture.Installed("ns", "db")).Snapshot()
		if c.forbidden != "" {
			snapshot.MarkGap(view.Gap{
				Obstacle:  view.Forbidden,
				Kind:      schema.ParseGroupKind(c.forbidden),
				Namespace: "ns",
			})
		}
		row := judgeAtOnce(snapshot).Rows[0]
		assert.Equal(t, c.want, string(row.Status)+" "+row.Reason, name)
	}
}

func TestPlainSubscriptionFindsItsDuplicate(t *testing.T) {
	installed := fixture.Installed("ns", "db")
	v := &view.View{
		Source: installed.With(installed.Only("Subscription").Patch("Subscription", "metadata: {name: second}")).
			Snapshot(),
	}
	sub, _ := v.Subscription("ns", "db")
	assert.Equal(t, "DuplicateSubscription",
		diagnose.New(diagnose.Options{}).Subscription(v, sub, nil, time.Now()).Rows[0].Reason)
}

func TestServiceThatIsNamedTwiceKeepsItsWorseRow(t *testing.T) {
	twice := fixture.Installed("ns", "db").Patch("OperandRequest",
		"spec: {requests: [{registry: registry, operands: [{name: db}]}, {registry: absent, operands: [{name: db}]}]}")
	rows := judgeAtOnce(twice.Snapshot()).Rows
	require.Len(t, rows, 1)
	assert.Equal(t, "RegistryNotFound", rows[0].Reason)
}

func TestNoReportIsMadeWhileAKindIsLoading(t *testing.T) {
	snapshot := fixture.Installed("ns", "db").Without("OperatorGroup").Snapshot()
	snapshot.MarkGap(view.Gap{Obstacle: view.Loading, Kind: view.OperatorGroupKind.GroupKind(), Namespace: "ns"})
	assert.Nil(t, judgeAtOnce(snapshot))
	v := &view.View{Source: snapshot}
	sub, _ := v.Subscription("ns", "db")
	assert.Nil(t, diagnose.New(diagnose.Options{}).Subscription(v, sub, nil, time.Now()))
}

func TestDateInTheFutureCountsFromNow(t *testing.T) {
	now := time.Now().Truncate(time.Second)
	skewed := fixture.Installed("ns", "db").Applying().PlanFailed("no").EndingAt(now.Add(time.Hour))
	row := fixture.Judge(skewed.Snapshot(), diagnose.DefaultOptions(), now)[0].Rows[0]
	assert.Equal(t, diagnose.Error, row.Status)
	assert.WithinDuration(t, now, row.Since, 0)
	assert.True(t, row.SinceApproximate)
}

func TestOperandsReadyDoesNotVouchForWhatItCannotRead(t *testing.T) {
	snapshot := fixture.Load("healthy").Objects.Without("Login").Snapshot()
	snapshot.MarkGap(view.Gap{
		Obstacle:  view.Forbidden,
		Kind:      schema.ParseGroupKind("Login.login.example.com"),
		Namespace: "shop",
	})
	ready := judgeAtOnce(snapshot).Conditions[3]
	assert.Equal(t, metav1.ConditionUnknown, ready.Status)
	assert.Contains(t, ready.Message, "login-operator/Login/example-login (NotObservable)")
}

func TestRequestsShareTheRowsOfHealthyServices(t *testing.T) {
	installed := fixture.Installed("ns", "db").With(fixture.Request("ns", "second", "ns", "db"))
	reports := fixture.Judge(installed.Snapshot(), diagnose.DefaultOptions(), time.Now().Add(time.Minute))
	assert.Same(t, reports[0].Rows[0], reports[1].Rows[0])
}

func TestRolledOverHistoryGivesNoExactTime(t *testing.T) {
	assert.True(t, fixture.Load("csv-loops-on-existing-binding").Judge()[0].Rows[0].SinceApproximate)
}
