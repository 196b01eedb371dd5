package diagnose_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

const marker = "hush"

var freeText = regexp.MustCompile(`"(message|image|phaseReason|storageClassName|path)":"`)

// victim is a case whose objects are marked, in namespaces that begin with bank.
// Its scopes list the shared namespace ops, and not eve's.
type victim struct {
	objects
	namespaces []string
}

func victimOf(c fixture.Case) (v victim) {
	for _, object := range c.Objects.InNamespaces("bank") {
		if strings.HasPrefix(object.GetNamespace(), "bank-") {
			raw, _ := object.MarshalJSON()
			v.objects = v.With(fixture.Parse(freeText.ReplaceAllString(string(raw), "${0}"+marker+" ")))
			v.namespaces = append(v.namespaces, object.GetNamespace())
		}
	}
	v.namespaces = sets.List(sets.New(v.namespaces...))
	for _, namespace := range v.namespaces {
		v.objects = v.With(fixture.Scope(namespace, append([]string{"ops"}, v.namespaces...)...))
	}
	return v
}

// each formats the apiVersion, kind, namespace and name of the victim's objects that have one of the kinds, or of all.
func (v victim) each(format string, kinds ...string) (items []string) {
	for _, o := range v.objects {
		// Many rows are about a pod, and so its name must be one that eve does not write.
		if slices.Contains(kinds, o.GetKind()) || (kinds == nil && o.GetKind() != "Pod" && o.GetKind() != "Event") {
			items = append(items, fmt.Sprintf(format, o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()))
		}
	}
	return items
}

func (v victim) configIn(namespace string) objects {
	return fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: %s}
spec: {services: [{name: db, resources: [%s]}]}`,
		namespace, strings.Join(v.each("{apiVersion: %s, kind: %s, namespace: %s, name: %q}"), ", "))
}

func (v victim) parts() []string {
	return v.each("apiVersion: %s, kind: %s, namespace: %s, objectName: %q")
}

// registryIn places an entry on each of the victim's operators, and returns it with eve's request for them.
func (v victim) registryIn(namespace string) objects {
	entries := v.each("namespace: %[3]s, packageName: %[4]q", "Subscription")
	for _, theirs := range v.namespaces {
		entries = append(entries, "packageName: e, namespace: "+theirs)
	}
	var names []string
	for i := range entries {
		names = append(names, fmt.Sprint("op", i))
		entries[i] = fmt.Sprintf("{name: %s, channel: v1, scope: public, %s}", names[i], entries[i])
	}
	return fixture.Registry(namespace).Patch("OperandRegistry", "spec: {operators: [%s]}", strings.Join(entries, ", ")).
		With(fixture.Request("eve", "operators", namespace, names...))
}

func withoutRequest(namespace string) objects {
	return fixture.Installed(namespace, "db").Without("OperandRequest")
}

// tries are what eve may write in her namespaces, and what the shared namespace may hold.
var tries = map[string]func(victim) objects{
	"her config":         func(v victim) objects { return fixture.Installed("eve", "db").With(v.configIn("eve")) },
	"her status":         func(v victim) objects { return fixture.WithWidget("eve", v.parts()...) },
	"her registry":       func(v victim) objects { return v.registryIn("eve") },
	"her other registry": func(v victim) objects { return v.registryIn("eve2") },
	"her other config": func(v victim) objects {
		return withoutRequest("eve2").With(v.configIn("eve2"), fixture.Request("eve", "other", "eve2", "db"))
	},
	"a status beside a public entry": func(v victim) objects {
		return withoutRequest("ops").
			With(fixture.WidgetRequest("eve", "inline", "ops", "own"), fixture.Widget("eve", "own", v.parts()...))
	},
	"the shared config": func(v victim) objects {
		return withoutRequest("ops").With(v.configIn("ops"), fixture.Request("eve", "shared", "ops", "db"))
	},
	"a nested request of the shared namespace": func(v victim) objects {
		return withoutRequest("ops").With(fixture.Request("eve", "shared", "ops", "db"),
			v.configIn("ops").Patch("OperandConfig", "spec: {services: [{name: db, resources: ["+
				"{apiVersion: operator.ibm.com/v1alpha1, kind: OperandRequest, name: nested}]}]}"),
			fixture.WidgetRequest("ops", "nested", "ops", "below"), fixture.Widget("ops", "below", v.parts()...))
	},
	"their own registries": func(v victim) (requests objects) {
		for i, o := range v.Only("NamespaceScope", "OperandRequest") {
			if o.GetKind() == "OperandRequest" {
				spec, _ := json.Marshal(o.Object["spec"])
				order := `"registryNamespace":"` + o.GetNamespace() + `","registry":`
				if strings.Contains(string(spec), "registryNamespace") {
					order = `"registry":`
				}
				requests = requests.With(fixture.Request("eve", fmt.Sprint("copy", i), "eve").
					Patch("OperandRequest", `{"spec": %s}`, strings.ReplaceAll(string(spec), `"registry":`, order)))
			}
		}
		return requests
	},
	"a CSV that claims to be a copy": func(v victim) objects {
		own := fixture.Installed("eve", "db")
		for _, ref := range v.each("%[3]s %[4]s", "ClusterServiceVersion") {
			namespace, name, _ := strings.Cut(ref, " ")
			own = fixture.Installed("eve", "db").Replace("db.v1", name).
				Patch("ClusterServiceVersion", "metadata: {labels: {olm.copiedFrom: %s}}", namespace)
		}
		return own
	},
}

// claims are ties that eve can write, and that must join nothing.
func (v victim) claims() objects {
	return fixture.Scope("eve", append([]string{"ops", "eve2"}, v.namespaces...)...).
		With(fixture.Scope("eve2", append([]string{"eve"}, v.namespaces...)...),
			fixture.CommonService("eve", v.namespaces[0]))
}

// saidToEve returns all that the reports on eve's objects hold.
func saidToEve(snapshot *view.Snapshot, separation tenant.Separation, now time.Time) string {
	options := diagnose.DefaultOptions()
	options.Tenants = separation
	// One Diagnoser judges the victim first, as the manager may, so that eve meets its shared findings.
	reports := fixture.Judge(snapshot, options, now)
	v := &view.View{Source: snapshot}
	subs, _ := v.Subscriptions("eve")
	for _, sub := range subs {
		reports = append(reports, diagnose.New(options).Subscription(v, sub, nil, now))
	}
	var said strings.Builder
	for _, report := range slices.DeleteFunc(reports, func(r *diagnose.Report) bool { return r.Namespace != "eve" }) {
		fmt.Fprintln(&said, report.Conditions)
		for _, row := range report.Rows {
			details, _ := json.Marshal(row.Details)
			fmt.Fprintln(&said, row.Service, row.Message, row.Culprit, string(details), row.LogQuery, row.OtherLogs)
		}
	}
	return said.String()
}

// leaks lists the marker and the victim's names, as far as eve was told them and has not written them.
func (v victim) leaks(said string, written objects) (found []string) {
	known := string(written.JSON())
	secrets := []string{marker}
	for _, o := range v.objects {
		// A scope that leaves her out is named, as the object to fix. Short names are also plain words.
		if o.GetKind() != "NamespaceScope" && strings.Count(o.GetName(), "-") > 1 &&
			!slices.Contains(odlm.Controllers, o.GetName()) {
			secrets = append(secrets, o.GetName())
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool {
		return strings.Contains(known, secret) || !strings.Contains(said, secret)
	})
}

func TestNoTenantReadsAnothersText(t *testing.T) {
	random := seeded()
	names := slices.Sorted(maps.Keys(tries))
	worksTogether := sets.New[string]()
	for _, c := range fixture.Cases() {
		v := victimOf(c)
		snapshot := v.Snapshot()
		for _, i := range random.Perm(len(names))[:4] {
			written := tries[names[i]](v)
			if random.IntN(2) == 0 {
				written = written.With(v.claims())
			}
			for _, object := range written {
				fixture.Event{Object: object}.ApplyTo(snapshot)
			}
			for _, now := range []time.Time{c.Now.Add(-10 * time.Minute), time.Now().Add(time.Hour)} {
				said := saidToEve(snapshot, tenant.Apart, now)
				require.Empty(t, v.leaks(said, written), "%s, by %s:\n%s", c.Name, names[i], said)
			}
			if !worksTogether.Has(names[i]) && len(v.leaks(saidToEve(snapshot, tenant.Together, c.Now), written)) > 0 {
				worksTogether.Insert(names[i])
			}
			for _, object := range written {
				fixture.Event{Type: "DELETED", Object: object}.ApplyTo(snapshot)
			}
		}
	}
	assert.Equal(t, names, sets.List(worksTogether), "each try finds some text where nothing keeps tenants apart")
}

func TestATenantWithAScopeLosesNothing(t *testing.T) {
	for _, c := range fixture.Cases() {
		namespaces := sets.New[string]()
		for _, object := range c.Objects {
			namespaces.Insert(object.GetNamespace())
		}
		members := sets.List(namespaces.Delete("").Delete(view.GlobalCatalogNamespaces...))
		isScope := func(o *fixture.Object) bool { return o.GetKind() == "NamespaceScope" }
		if slices.ContainsFunc(c.Objects, isScope) || c.Partial {
			continue
		}
		for _, namespace := range members {
			c.Objects = c.Objects.With(fixture.Scope(namespace, members...))
		}
		apart := c.Options()
		apart.Tenants = tenant.Apart
		assert.Equal(t, verdicts(fixture.Judge(c.Snapshot(), c.Options(), c.Now)),
			verdicts(fixture.Judge(c.Snapshot(), apart, c.Now)), c.Name)
	}
}

func TestWhatAPublicEntryOpens(t *testing.T) {
	theirs := fixture.CrashingSet("ops", "private", marker).With(fixture.CrashingSet("ops", "part", "shared words"))
	listing := func(name string) string { return "kind: StatefulSet, namespace: ops, objectName: " + name }
	config := func(namespace, widget string) objects {
		return victim{objects: fixture.Widget("ops", widget)}.configIn(namespace)
	}
	shared := withoutRequest("ops").With(theirs, config("ops", "main"), fixture.Widget("ops", "main", listing("part")),
		fixture.Widget("ops", "other", listing("private")), fixture.Request("eve", "shared", "ops", "db"))
	said := func(more ...objects) string {
		return saidToEve(shared.With(more...).CreatedNow().Snapshot(), tenant.Apart, time.Now().Add(time.Hour))
	}
	assert.Contains(t, said(), "shared words")
	assert.Contains(t, said(), "db.v1")
	assert.Contains(t, said(fixture.WidgetRequest("eve", "shared", "ops", "own"), fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandBindInfo
metadata: {name: logins, namespace: ops}
spec: {operand: db, registry: registry}`)), "db/OperandBindInfo/logins")
	for name, try := range map[string]objects{
		"a status": fixture.WidgetRequest("eve", "inline", "ops", "own").
			With(fixture.Widget("eve", "own", listing("private"))),
		"a config": withoutRequest("eve").With(config("eve", "other"), fixture.Request("eve", "shared", "ops", "db").
			Patch("OperandRequest", "spec: {requests: [{registry: registry, registryNamespace: ops, "+
				"operands: [{name: db}]}, {registry: registry, operands: [{name: db}]}]}")),
		"a part that leads back": fixture.Widget("eve", "own", listing("private")).With(fixture.Widget("ops", "main",
			"apiVersion: widgets.example.com/v1, kind: Widget, namespace: eve, objectName: own")),
	} {
		assert.NotContains(t, said(try), marker, name)
		assert.Contains(t, said(try, fixture.Scope("ops", "eve")), marker, name)
	}
}

func TestAnOperatorElsewhereShowsOnlyItsState(t *testing.T) {
	own := fixture.Namespace("ops").With(fixture.Operator("ops", "db").Applying().PlanFailed(marker),
		fixture.Registry("eve", "db").Replace(`"sourceNamespace":"eve"`, `"namespace":"ops","sourceNamespace":"ops"`),
		fixture.Request("eve", "services", "eve", "db")).CreatedNow()
	options := diagnose.DefaultOptions()
	options.Tenants = tenant.Apart
	worst := func(o objects) *diagnose.Row {
		return fixture.Judge(o.Snapshot(), options, time.Now().Add(time.Hour))[0].Rows[0]
	}
	assert.Equal(t, "Error InstallPlanFailed Namespace/ops", verdict(worst(own)))
	assert.Equal(t, "The operator's state is InstallPlanFailed. More is not shown, "+
		"because namespace ops is outside the request's tenant.", worst(own).Message)
	assert.Contains(t, worst(own.With(fixture.Scope("ops", "eve"))).Message, marker)
	assert.Contains(t, worst(own.Patch("Subscription", "metadata: {annotations: {eve.services.db/request: v1}}")).
		Message, marker)
}

func TestAChannelsHolderInAnotherTenantIsNotNamed(t *testing.T) {
	shared := withoutRequest("ops").
		Patch("Subscription", "metadata: {annotations: {bank.hush.db/request: v1, eve.services.db/request: v2}}").
		Patch("OperandRegistry", "spec: {operators: [{name: db, packageName: db, channel: v2, scope: public}]}").
		With(fixture.Offer("ops", "db", fixture.Channel("db", 1, ""), fixture.Channel("db", 2, "")),
			fixture.Registry("bank", "db"), fixture.Request("bank", marker, "bank", "db"),
			fixture.Request("eve", "services", "ops", "db"))
	later := time.Now().Add(time.Hour)
	said := saidToEve(shared.CreatedNow().Snapshot(), tenant.Apart, later)
	assert.Contains(t, said, "a request of another tenant keeps it on that channel")
	assert.NotContains(t, said, marker)
	assert.Contains(t, saidToEve(shared.With(fixture.Scope("ops", "eve", "bank")).CreatedNow().Snapshot(),
		tenant.Apart, later), "OperandRequest bank/"+marker)
}
