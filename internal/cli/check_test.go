package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"gotest.tools/v3/golden"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/opreqstatus/opreq-status/internal/cli"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

type result struct {
	out, errors string
	status      int
}

func run(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, errOut strings.Builder
	status := cli.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &errOut})
	return result{out.String(), errOut.String(), status}
}

func saved(t *testing.T, objects fixture.Objects) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	require.NoError(t, os.WriteFile(file, objects.YAML(), 0o600))
	return file
}

const header = `
apiVersion: opreq-status/v2
kind: DumpHeader
metadata: {name: header}
kubernetesVersion: v1.30.2+abc
apis: [{groupVersion: v1, kinds: [Pod]}]`

func TestGoldenForecasts(t *testing.T) {
	recorded := func(requests ...string) fixture.Objects {
		return fixture.Operator("ns", "db").Patch("Subscription", "metadata: {annotations: {%s.db/request: v1}}", strings.Join(requests, ".db/request: v1, "))
	}
	base := fixture.Parse(header).With(fixture.Namespace("ns").Patch("OperatorGroup", "status: {namespaces: [ns]}"), fixture.Registry("ns", "db", "ui"), fixture.Request("ns", "services", "ns", "db"))
	offers := func(db2, ui string) fixture.Objects {
		return fixture.Offer("ns", "db", fixture.Channel("db", 1, ""), fixture.Channel("db", 2, db2)).With(fixture.Offer("ns", "ui", fixture.Channel("ui", 1, ui)))
	}
	const edge = `annotations: {olm.skipRange: "<2.0.0"}`
	running := base.With(recorded("ns.services"))
	usual, withUI := running.With(offers(edge, "")), fixture.Request("ns", "services", "ns", "db", "ui")
	uiNeeds := func(description string) fixture.Objects { return running.With(offers(edge, description)) }
	entry := func(name, fields string) fixture.Objects {
		return fixture.Registry("ns", "db", "ui").Patch("OperandRegistry", `spec: {operators: [{name: %s, packageName: %[1]s, scope: public, %s}, {name: %s, packageName: %[3]s, channel: v1}]}`,
			name, fields, map[string]string{"db": "ui", "ui": "db"}[name])
	}
	shared := base.With(recorded("ns.services", "app.other"), offers(edge, ""), fixture.Request("app", "other", "ns", "db"))
	config := func(service string) fixture.Objects {
		return fixture.Parse("{apiVersion: operator.ibm.com/v1alpha1, kind: OperandConfig, metadata: {name: registry, namespace: ns}, spec: {services: [{name: db, %s}]}}", service)
	}
	better := fixture.Namespace("ns").Only("CatalogSource").Patch("CatalogSource", "{metadata: {name: preferred}, spec: {priority: 5}}").With(offers(edge, "").Only("PackageManifest/ui").Replace(`"catalog"`, `"preferred"`))
	for name, c := range map[string]struct {
		cluster, change fixture.Objects
		want            string
	}{
		"nothing new":            {usual, usual.Only("OperandRegistry", "OperandRequest"), "Unchanged"},
		"an install":             {usual, withUI, "Install  1.0.0"},
		"the highest fallback":   {running.With(offers(edge, "")).Without("Subscription", "ClusterServiceVersion"), entry("db", "channel: v9, fallbackChannels: [v1, v2]"), "Install  2.0.0"},
		"the preferred catalog":  {usual.With(better), withUI.With(entry("ui", "channel: v1")), "Install  1.0.0 .*ns/preferred"},
		"an upgrade":             {usual, entry("db", "channel: v2"), "Upgrade  2.0.0"},
		"a shared upgrade":       {shared, entry("db", "channel: v2"), "Upgrade  2.0.0 .*share the operator: ns/services"},
		"no visible edge":        {running.With(offers("", "")), entry("db", "channel: v2"), "Unknown NotObservable .*NoUpgradePath"},
		"a removal":              {usual, fixture.Request("ns", "services", "ns", "ui"), "Remove"},
		"a removal that is held": {shared, fixture.Request("ns", "services", "ns"), "Unchanged .*share the operator: app/other"},
		"a channel conflict":     {shared, entry("db", "channel: v2").Patch("OperandRegistry", "metadata: {name: second}").With(fixture.Request("ns", "new", "ns", "db").Replace(`"registry":"registry"`, `"registry":"second"`)), "Fail ChannelConflict"},
		"a missing channel":      {usual, entry("db", "channel: v9"), "Fail ChannelNotFound"},
		"a missing package":      {usual.Without("PackageManifest/ui"), withUI, "Fail PackageNotFound"},
		"a misspelt operand":     {usual, fixture.Request("ns", "services", "ns", "db", "iu"), "Fail OperandNotInRegistry"},
		"a private entry":        {usual, fixture.Request("app", "new", "ns", "ui").With(entry("db", "channel: v1")), "Fail OperandPrivate"},
		"a catalog that is down": {usual.Patch("CatalogSource", "status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}"), withUI, "Fail CatalogSourceUnreachable"},
		"an older starting CSV":  {usual, withUI.With(entry("ui", "channel: v1, startingCSV: ui.v0")), "Unknown NotObservable"},
		"another install mode":   {usual.Patch("OperatorGroup", `status: {namespaces: [""]}`), withUI, "Fail InstallModeUnsupported"},
		"a newer Kubernetes":     {uiNeeds("minKubeVersion: 1.31.0"), withUI, "Fail KubernetesVersionUnsupported"},
		"this very Kubernetes":   {uiNeeds("minKubeVersion: 1.30.2"), withUI, "Install"},
		"a missing dependency":   {uiNeeds("customresourcedefinitions: {required: [{name: as.example.com, version: v1, kind: A}]}"), withUI, "Fail DependencyNotFound"},
		"a missing native API":   {uiNeeds("nativeApis: [{group: route.openshift.io, version: v1, kind: Route}]"), withUI, "Fail RequiredAPIMissing"},
		"a Manual neighbour":     {usual, withUI.With(entry("db", "channel: v1, installPlanApproval: Manual")), "Approval ApprovalRequired .*Subscription db"},
		"a broken newcomer":      {usual.Without("PackageManifest/ui"), withUI.With(fixture.Registry("ns", "db", "ui").Replace(`"channel":"v1","name":"db"`, `"channel":"v2","name":"db"`)), "Fail PackageNotFound(?s:.*)Fail BlockedByOtherSubscription"},
		"a spec with no example": {usual, config("spec: {widget: {}}"), "Fail OperandConfigInvalid"},
		"a kind with no API":     {usual, config("resources: [{apiVersion: cert-manager.io/v1, kind: Certificate, name: tls}]"), "Fail OperandNotCreated"},
		"ODLM does not run":      {usual.With(fixture.HelmOperator("ns", "operand-deployment-lifecycle-manager").Patch("Deployment", "{metadata: {annotations: null}, spec: {replicas: 0}}")), withUI, "Fail OperatorScaledDown"},
	} {
		got := run(t, string(c.change.YAML()), "check", "-", "-f", saved(t, c.cluster), "--complete", "-o", "json")
		var rows []string
		for _, row := range gjson.Get(got.out, "requests.#.services|@flatten").Array() {
			rows = append(rows, fmt.Sprint(row.Get("outcome"), " ", row.Get("reason"), " ", row.Get("wantedVersion"), " ", row.Get("message")))
		}
		golden.Assert(t, strings.Join(rows, "\n")+"\n", fixture.Golden("forecasts", name))
		assert.Regexp(t, "^"+c.want, strings.Join(rows, "\n"), "%s: %s", name, got.errors)
		assert.Equal(t, strings.HasPrefix(c.want, "Fail") || strings.HasPrefix(c.want, "Unknown"), got.status == 1, name)
	}

	got := run(t, "", "check", "-f", saved(t, usual), "--complete")
	assert.Zero(t, got.status)
	assert.Regexp(t, `db +Unchanged +1.0.0(?s:.*)2.0.0\s+in\s+channel\s+v2`, got.out)

	managed := usual.Patch("OperandRegistry", "metadata: {labels: {operator.ibm.com/managedByCsOperator: 'true'}}")
	got = run(t, string(entry("db", "channel: v2").With(usual.Only("Deployment")).YAML()), "check", "-", "-f", saved(t, managed), "--complete")
	assert.Regexp(t, `would overwrite(?s:.*)passed over 1 object`, got.errors)

	got = run(t, string(withUI.YAML()), "check", "-", "-f", saved(t, running), "-o", "json")
	assert.Equal(t, "Unknown", gjson.Get(got.out, "requests.0.services.0.outcome").Str, "with no PackageManifests")
}

func TestBadChangeIsRefusedWithItsCause(t *testing.T) {
	cluster, request := saved(t, fixture.Installed("ns", "db")), string(fixture.Request("ns", "services", "ns", "db").YAML())
	registry := string(fixture.Registry("ns", "db").YAML())
	for input, cause := range map[string]string{
		strings.Replace(request, "registryNamespace", "registryNamspace", 1):       `unknown field "spec.requests[0].registryNamspace"`,
		strings.Replace(request, "- name: db", "- {name: db, Kind: A}", 1):         `operands[0].Kind`,
		strings.Replace(request, "kind: OperandRequest", "kind: OperandReqest", 1): "write kind OperandRequest",
		strings.Replace(request, "ibm.com/v1alpha1", "ibm.com/v1", 1):              "apiVersion operator.ibm.com/v1alpha1",
		strings.Replace(registry, "channel: v1", "channel: 4.10", 1):               "channel",
		strings.Replace(registry, "scope: public", "installMode: Cluster", 1):      "must be one of namespace, cluster, no-op",
		request + "---\n" + request:                                                "is in standard input too",
		"a: [":                                                                     "document 1",
		"a: 1":                                                                     "it has no kind",
		"":                                                                         "found no OperandRequest",
	} {
		got := run(t, input, "check", "-", "-f", cluster)
		assert.Equal(t, 2, got.status, input)
		assert.Contains(t, got.errors, cause)
	}
	asWindowsSavesIt, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll("---\n"+request+"---\n# end\n", "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, run(t, request, "check", "-", "-f", cluster), run(t, asWindowsSavesIt, "check", "-", "-f", cluster))
}
