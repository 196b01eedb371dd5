package diagnose_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func TestUpdatesThatODLMHasPending(t *testing.T) {
	const phase, inline, later = "the phase Running", "the record of Page home", ", once ui is there"
	var (
		installing = patch("OperandRequest", "status: {phase: Installing}")
		noMember   = patch("OperandRequest", "status: {members: [{name: db}]}")
		noCSV      = without("ClusterServiceVersion/ui")
		addsInline = patch("OperandRequest",
			`spec: {requests: [{registry: registry, operands: [{name: db}, {name: ui, `+
				`apiVersion: ui.example.com/v1, kind: Page, instanceName: home}]}]}`)
		entry = func(fields string) func(objects) objects {
			return both(without("Subscription/ui"),
				patch("OperandRegistry",
					`spec: {operators: [{name: db, packageName: db, scope: public}, {name: ui, packageName: ui, `+
						`%s}]}`, fields))
		}
		created = func(ago time.Duration) func(objects) objects {
			return func(o objects) objects {
				return o.With(fixture.Parse(
					"apiVersion: ui.example.com/v1\nkind: Page\n"+
						"metadata: {name: home, namespace: ns, creationTimestamp: %q}", time.Now().Add(-ago).
						UTC().Format(time.RFC3339)))
			}
		}
		fromElsewhere = patch("OperandRequest", `{metadata: {namespace: other}}`)
		helm          = both(without("Subscription"),
			patch("Deployment", `metadata: {annotations: {packageName: "db,ui"}}`))
	)
	for name, c := range map[string]struct {
		edit       func(objects) objects
		withoutOLM bool
		want       []string
	}{
		"all is recorded":                 {edit: both()},
		"every operator has a CSV":        {edit: installing, want: []string{phase}},
		"a CSV that does not work counts": {edit: both(installing, objects.Applying), want: []string{phase}},
		"one has none yet":                {edit: both(installing, noCSV), want: []string{phase + later}},
		"one is no-op": {
			edit: both(installing, entry("installMode: no-op")),
			want: []string{phase},
		},
		"one is user-managed": {
			edit: both(installing, entry("userManaged: true")),
			want: []string{phase},
		},
		"Helm Deployments": {
			edit:       both(installing, helm, addsInline),
			withoutOLM: true,
			want:       []string{inline, phase},
		},
		"no Helm Deployments": {
			edit:       both(installing, addsInline),
			withoutOLM: true,
			want:       []string{inline + later, phase + ", once db, ui is there"},
		},
		"a member is missing":                {edit: noMember, want: []string{phase}},
		"a private operator is never listed": {edit: both(noMember, entry("scope: private"), fromElsewhere)},
		"an inline operand is not listed":    {edit: addsInline, want: []string{inline}},
		"its operator has no CSV":            {edit: both(addsInline, noCSV), want: []string{inline + later}},
		"ODLM never makes a no-op's operand": {edit: both(addsInline, entry("installMode: no-op"))},
		"ODLM has just created it":           {edit: both(addsInline, created(time.Minute)), want: []string{inline}},
		"ODLM has written long after that":   {edit: both(addsInline, created(2*time.Hour))},
		"no operator is in the registry": {
			edit: both(installing, patch("OperandRegistry", "spec: {operators: []}")),
			want: []string{phase + ", once db, ui is there"},
		},
		"it is listed": {
			edit: both(addsInline,
				patch("OperandRequest",
					"status: {members: [{name: db}, {name: ui, operandCRList: [{kind: Page, name: home}]}]}")),
		},
		"the request is being deleted": {
			edit: both(installing, noMember,
				patch("OperandRequest", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`)),
		},
	} {
		options := diagnose.DefaultOptions()
		if c.withoutOLM {
			options.Installer = demand.Helm
		}
		var got []string
		for _, update := range fixture.Judge(c.edit(fixture.Installed("ns", "db", "ui")).Snapshot(),
			options, time.Now())[0].PendingUpdates {
			described := update.String()
			if update.Blocked {
				described += ", once " + strings.Join(update.Members, ", ") + " is there"
			}
			got = append(got, described)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestOnlyItsPodsProveThatODLMDoesNotRun(t *testing.T) {
	deployment := func(fields string) objects {
		return fixture.Parse("{apiVersion: apps/v1, kind: Deployment, metadata: {name: "+
			"operand-deployment-lifecycle-manager, namespace: ns}, %s}", fields)
	}
	stopped := deployment("spec: {replicas: 0, selector: {matchLabels: {name: odlm}}}")
	pod := func(state string) objects {
		return fixture.Parse("{apiVersion: v1, kind: Pod, metadata: {name: odlm, namespace: ns, "+
			"labels: {name: odlm}}, status: {phase: Running, containerStatuses: [{name: manager, state: %s}]}}", state)
	}
	for name, c := range map[string]struct {
		odlm     objects
		hidePods bool
		want     bool
	}{
		"no Deployment is found": {},
		"it is available": {
			odlm: deployment("spec: {selector: {matchLabels: {name: odlm}}}, status: {availableReplicas: 1}"),
		},
		"it has no pod":                 {odlm: stopped, want: true},
		"its pods cannot be read":       {odlm: stopped, hidePods: true},
		"its last pod still runs":       {odlm: stopped.With(pod("{running: {}}"))},
		"its container waits to return": {odlm: stopped.With(pod("{waiting: {reason: CrashLoopBackOff}}")), want: true},
	} {
		snapshot := fixture.Installed("ns", "db").Patch("OperandRequest", "status: {phase: Installing}").
			With(c.odlm).Snapshot()
		if c.hidePods {
			snapshot.MarkGap(view.Gap{Obstacle: view.Forbidden, Kind: view.PodKind.GroupKind(), Namespace: "ns"})
		}
		assert.Equal(t, c.want, fixture.Judge(snapshot, diagnose.DefaultOptions(), time.Now())[0].ODLMHasNoPod, name)
	}
}

func TestLostWriteIsRecognizedInEveryPhase(t *testing.T) {
	helm := both(without("Subscription"), patch("Deployment", `metadata: {annotations: {packageName: db}}`))
	for installer, edit := range map[string]func(objects) objects{"OLM": both(), "Helm": helm} {
		for _, status := range []string{
			"{phase: Pending, members: null, conditions: null}",
			"{phase: Installing}",
			"{phase: Creating}",
			"{phase: Failed}",
		} {
			cluster := edit(fixture.Installed("ns", "db")).
				Patch("OperandRequest", "{metadata: {creationTimestamp: %q}, status: %s}",
					time.Now().UTC().Format(time.RFC3339), status).Snapshot()
			name := installer + " " + status
			assert.False(t, fixture.Judge(cluster, diagnose.DefaultOptions(), time.Now())[0].Warns(), name)
			row := fixture.Judge(cluster, diagnose.DefaultOptions(), time.Now().Add(time.Hour))[0].Rows[0]
			assert.Equal(t, diagnose.Error, row.Status, name)
			if assert.True(t, row.Repairable(), name) {
				assert.Contains(t, row.Remedy[0].Command, "annotate operandregistries", name)
			}
		}
	}
}
