package diagnose_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func byOLM(name string) objects {
	return fixture.Operator("ops", name).Patch("Deployment", "metadata: {labels: {olm.owner: %s.v1}}", name)
}

// machineryClusters have a request in the namespace app, for a Cloud Pak whose operators are in ops.
func machineryClusters() map[string]objects {
	registry := fixture.Registry("ops", "db").
		Patch("OperandRegistry", `metadata: {labels: {operator.ibm.com/managedByCsOperator: "true"}}`)
	service := fixture.CommonService("ops", "ops")
	ended := func(phase, errorAt string) objects {
		return service.Patch("CommonService", `status: {phase: %s, conditions: [
  {type: Ready, status: "True", lastTransitionTime: "2020-01-02T00:00:00Z"},
  {type: Error, status: "True", message: no ODLM in the catalog, lastTransitionTime: "%sT00:00:00Z"}]}`, phase, errorAt)
	}
	running := fixture.Request("app", "services", "ops", "db")
	unseen := running.Patch("OperandRequest", "status: null")
	base := fixture.Namespace("ops").With(registry, fixture.Scope("ops", "ops", "app"), fixture.Operator("ops", "db"))
	installer := byOLM(odlm.CommonServiceOperator)
	withODLM := base.With(installer, byOLM(odlm.Operator))
	return map[string]objects{
		"the last try has failed":   base.With(unseen, installer, ended("Updating", "2020-01-03")),
		"an earlier try has failed": base.With(unseen, installer, ended("Updating", "2020-01-01")),
		"its operator is gone too":  base.With(unseen, ended("Failed", "2020-01-03")),
		"its operator is down":      base.With(unseen, service, installer.ScaledToZero()),
		"no chart of ODLM": base.With(unseen, service,
			fixture.HelmOperator("ops", odlm.CommonServiceOperator)),
		"ODLM's plan has failed": base.With(unseen, service, installer,
			fixture.Operator("ops", odlm.Package).Applying().PlanFailed("quota exceeded")),
		"no CommonService": base.With(unseen),
		"deleted after ODLM": base.With(service, running.Patch("OperandRequest",
			"metadata: {deletionTimestamp: %q, finalizers: [%s]}",
			time.Now().Format(time.RFC3339), odlm.RequestFinalizer)),
		"a member is not authorized": withODLM.With(service, unseen),
		"a member has been watched": withODLM.With(service, unseen,
			service.Patch("CommonService", "metadata: {namespace: app}")),
		"no registry": withODLM.Without("OperandRegistry").
			With(running.Replace(`"registry":"registry"`, `"registry":"common-service"`),
				ended("Failed", "2020-01-03")),
		"a wrong catalog": withODLM.Without("Subscription/db", "CatalogSource").With(running,
			fixture.Operator("ops", "db").Only("Subscription").Patch("Subscription", "status: null"),
			service.Patch("CommonService", "spec: {catalogName: catalog}")),
	}
}

func TestARowThatWaitsForODLMSaysWhy(t *testing.T) {
	const noODLM = "Error RequestNotReconciled Deployment/" + odlm.Operator
	// Each is the verdict, and words of its message or advice.
	wanted := map[string][2]string{
		"the last try has failed": {
			"Error RequestNotReconciled CommonService/common-service",
			"no ODLM in the catalog",
		},
		"an earlier try has failed": {noODLM, "ODLM is not installed"},
		"its operator is gone too":  {noODLM, "Neither is"},
		"its operator is down": {
			"Error OperatorScaledDown Deployment/" + odlm.CommonServiceOperator,
			"installs it",
		},
		"no chart of ODLM":           {noODLM, "Helm chart"},
		"ODLM's plan has failed":     {"Error InstallPlanFailed InstallPlan/install-ibm-odlm", "quota exceeded"},
		"no CommonService":           {"Error RequestNotReconciled OperandRequest/services", "it is down, or"},
		"deleted after ODLM":         {"Error DeletionBlocked Deployment/" + odlm.Operator, "Install ODLM again"},
		"a member is not authorized": {"Error RequestNotReconciled NamespaceScope/scope", "nss-managed-role-from-ops"},
		"a member has been watched":  {"Error RequestNotReconciled OperandRequest/services", "it is down, or"},
		"no registry":                {"Error RegistryNotFound CommonService/common-service", "no ODLM in the catalog"},
		"a wrong catalog":            {"Error CatalogSourceNotFound CommonService/common-service", "spec.catalogName"},
	}
	clusters := machineryClusters()
	require.Len(t, clusters, len(wanted))
	for name, cluster := range clusters {
		c := fixture.Case{Objects: cluster.CreatedNow()}
		for _, separation := range []tenant.Separation{tenant.Together, tenant.Apart} {
			options := c.Options()
			options.Tenants = separation
			row := fixture.Judge(c.Snapshot(), options, time.Now().Add(8*time.Minute))[0].Rows[0]
			assert.Equal(t, wanted[name][0], verdict(row), name)
			assert.Contains(t, row.Message+row.Advice, wanted[name][1], name)
		}
	}
}

func TestMachineryOfAnotherTenantStaysHidden(t *testing.T) {
	// Anyone can write a CommonService that names another tenant's namespace.
	c := fixture.Case{Objects: machineryClusters()["the last try has failed"].
		Without("NamespaceScope", "OperandRequest").
		With(fixture.CommonService("ops", "ops").Patch("CommonService", "metadata: {namespace: app}"),
			fixture.Registry("app", "db"), fixture.Request("app", "services", "app", "db").
				Patch("OperandRequest", "status: null")).CreatedNow()}
	for separation, shown := range map[tenant.Separation]bool{tenant.Together: true, tenant.Apart: false} {
		options := c.Options()
		options.Tenants = separation
		row := fixture.Judge(c.Snapshot(), options, time.Now().Add(time.Hour))[0].Rows[0]
		assert.Equal(t, shown, row.Culprit.Namespace == "ops", row.Message)
	}
}

// Without its Roles in the operator's namespace, real ODLM ends at Pending, and its log only names a permission.
func TestALostOperatorNamespaceIsNamedInEachPhaseOfODLM(t *testing.T) {
	namespace := func(name string) objects {
		return fixture.Parse("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name)
	}
	inPhase := func(phase string) objects {
		return fixture.Namespace("ns").With(namespace("ns"),
			fixture.Registry("ns", "db").
				Replace(`"sourceNamespace":"ns"`, `"namespace":"ops","sourceNamespace":"ns"`),
			fixture.Request("ns", "services", "ns", "db").
				Patch("OperandRequest", "status: {phase: %s, members: [{name: db}], conditions: null}", phase))
	}
	terminating := namespace("ops").
		Patch("Namespace", "metadata: {deletionTimestamp: %q}", time.Now().Format(time.RFC3339))
	for _, phase := range []string{odlm.Pending, "Installing", odlm.Running, odlm.Failed} {
		assert.Equal(t, "Error DeletionBlocked Namespace/ops",
			verdict(worstInTime(inPhase(phase).With(terminating))), phase)
	}
	for _, phase := range []string{odlm.Pending, odlm.Failed} {
		assert.Equal(t, "Error SubscriptionNotFound Namespace/ops", verdict(worstInTime(inPhase(phase))), phase)
	}
}
