package diagnose_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func states(r *diagnose.Report) string {
	var all []string
	for _, c := range r.Conditions {
		all = append(all, fmt.Sprintf("%s/%s", c.Status, c.Reason))
	}
	return strings.Join(all, " ")
}

func TestConditions(t *testing.T) {
	const passed, notReached, fine = "True/Succeeded ", "Unknown/StageNotReached ", "False/AsExpected "
	for name, want := range map[string]string{
		"healthy": passed + passed + passed + passed + fine + fine + fine + "True/Succeeded",
		"no-operatorgroup": "False/OperatorGroupMissing " + notReached + notReached +
			notReached + fine + fine + "True/OperatorGroupMissing False/OperatorGroupMissing",
		"approval-required": passed + "False/ApprovalRequired " + notReached + notReached +
			fine + "True/ApprovalRequired " + fine + "False/ApprovalRequired",
		"running-upgrade-needs-approval": passed + passed + passed + passed +
			"True/ApprovalRequired " + fine + fine + "True/ApprovalRequired",
		"without-olm": passed + passed + "False/DeploymentNotFound " + notReached +
			fine + fine + "True/DeploymentNotFound False/DeploymentNotFound",
	} {
		assert.Equal(t, want, states(fixture.Load(name).Judge()[0]), name)
	}
}

func TestUnknownRowLeavesAvailableAndStalledUnknown(t *testing.T) {
	c := fixture.Load("image-pull")
	snapshot := c.Objects.Without("Pod").Snapshot()
	snapshot.Complete = false
	assert.True(t, strings.HasSuffix(states(fixture.Judge(snapshot, c.Options(), c.Now)[0]),
		" Unknown/NotObservable Unknown/NotObservable"))
}

func TestMessageShowsThreeCausesAndEndsWithTheLink(t *testing.T) {
	options := diagnose.DefaultOptions()
	options.DocsBaseURL = "https://runbooks.example.com/opreq"
	broken := fixture.Installed("ns", "a", "b", "c", "d", "e").Applying().PlanFailed("no")
	all := fixture.Judge(broken.Snapshot(), options, time.Now())[0].Conditions
	assert.Equal(t, ""+
		"a (InstallPlanFailed): InstallPlan install-a failed. OLM reports: no. Culprit: InstallPlan ns/install-a. "+
		"b (InstallPlanFailed): InstallPlan install-b failed. OLM reports: no. Culprit: InstallPlan ns/install-b. "+
		"c (InstallPlanFailed): InstallPlan install-c failed. OLM reports: no. Culprit: InstallPlan ns/install-c. "+
		"(and 2 more) See https://runbooks.example.com/opreq#installplanfailed",
		meta.FindStatusCondition(all, conditions.Stalled).Message)
	assert.Equal(t, 1, strings.Count(fmt.Sprint(all), "InstallPlan install-a failed."),
		"the other conditions only point to Stalled")
}

func services(o objects) (order []string) {
	for _, row := range fixture.Judge(o.Snapshot(), diagnose.Options{}, time.Now())[0].Rows {
		order = append(order, row.Service+" "+string(row.Status))
	}
	return order
}

func TestCauseComesBeforeItsBystander(t *testing.T) {
	blocked := resolverSays(
		"no operators found in channel v1 of package z in the catalog referenced by subscription z, " +
			"subscription z exists")
	unresolved := fixture.Installed("ns", "a", "z").Without("ClusterServiceVersion").
		Patch("Subscription", "status: null")
	assert.Equal(t, []string{"z Error", "a Error"}, services(blocked(unresolved)))
}

func TestEarlierStageComesFirst(t *testing.T) {
	broken := fixture.Installed("ns", "a", "z").Without("ClusterServiceVersion").
		Patch("InstallPlan/install-z", "status: {phase: Failed}")
	assert.Equal(t, []string{"z Error", "a Error"}, services(broken))
}

func TestAdviceQuotesNamesAndPointsAtTheRegistry(t *testing.T) {
	hostile := fixture.Load("approval-required").Edited(func(o objects) objects {
		return o.Replace("install-lwvnp", "a'; rm $(x)")
	})
	assert.Contains(t, hostile.Judge()[0].Rows[0].Advice,
		`kubectl patch 'installplans.operators.coreos.com/a'\''; rm $(x)' -n bank `)
	assert.Contains(t, fixture.Load("channel-not-found").Judge()[0].Rows[0].Advice,
		"in OperandRegistry mail/common-service")
}

func TestApprovalWarnsOnlyOfAPIsKnownToBeMissing(t *testing.T) {
	c := fixture.Load("approval-of-a-plan-that-will-fail")
	row := func(objects objects, apis map[schema.GroupVersion][]string) *diagnose.Row {
		snapshot := objects.Snapshot()
		snapshot.APIs = apis
		return fixture.Judge(snapshot, c.Options(), c.Now)[0].Rows[0]
	}
	apis := map[schema.GroupVersion][]string{
		{Version: "v1"}: {"ServiceAccount"},
		{Group: "apiextensions.k8s.io", Version: "v1"}:      {"CustomResourceDefinition"},
		{Group: "rbac.authorization.k8s.io", Version: "v1"}: {"Role", "RoleBinding"},
	}
	assert.Contains(t, row(c.Objects, apis).Message,
		"Approving it will fail: the cluster does not serve PrometheusRule (monitoring.coreos.com/v1).")
	assert.True(t, strings.HasPrefix(row(c.Objects, apis).Advice, "Install what provides the missing API first"))
	assert.NotContains(t, row(c.Objects, nil).Advice, "missing API")
	assert.NotContains(t, row(c.Objects, nil).Message, "fail", "the served APIs are not known")
	assert.NotContains(t,
		row(c.Objects.Replace("zones.zone.example.com", "prometheusrules.monitoring.coreos.com"), apis).
			Message, "fail", "the plan brings the API")
}
