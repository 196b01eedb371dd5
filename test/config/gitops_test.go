package config

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

type health string

const (
	healthy     health = "Healthy"
	progressing health = "Progressing"
	degraded    health = "Degraded"
)

// stored is a request as the manager leaves it, with the health that its rows call for.
type stored struct {
	name    string
	request *fixture.Object
	want    health
}

func storedRequests(t *testing.T) (all []stored) {
	t.Helper()
	for _, c := range fixture.Cases() {
		// The reconstructed cases have no generation.
		c.Objects = c.Objects.Patch("OperandRequest", "metadata: {generation: 1}")
		for _, report := range c.Judge() {
			requests := c.Objects.Only("OperandRequest")
			request := requests[slices.IndexFunc(requests, func(o *fixture.Object) bool {
				return o.GetNamespace() == report.Namespace && o.GetName() == report.Name
			})].DeepCopy()
			theirs, _, _ := unstructured.NestedSlice(request.Object, "status", "conditions")
			var ours []any
			encoded, err := json.Marshal(report.Conditions)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(encoded, &ours))
			require.NoError(t, unstructured.SetNestedSlice(request.Object,
				append(theirs, ours...), "status", "conditions"))
			want := progressing
			if report.Worst() == diagnose.Error {
				want = degraded
			} else if report.Complete() {
				want = healthy
			}
			all = append(all, stored{c.Name, request, want})
		}
	}
	return all
}

// withUnjudged adds requests that have none of our conditions, and ones edited since we wrote.
func withUnjudged(all []stored) []stored {
	untouched := fixture.Load("healthy").Objects.Only("OperandRequest")
	more := []stored{
		{"ODLM's conditions alone", untouched[0], progressing},
		{"no conditions", untouched.Patch("OperandRequest", "status: {conditions: null}")[0], progressing},
	}
	for _, s := range all {
		// Ten times the generation begins with the same digit.
		edited := s.request.DeepCopy()
		edited.SetGeneration(10 * s.request.GetGeneration())
		rolledOver := fixture.Objects{s.request}.Replace("Generation 1: ", "Generation 12: ")[0]
		more = append(more, stored{s.name + ", edited", edited, progressing}, stored{
			s.name + ", another generation",
			rolledOver,
			progressing,
		})
	}
	return append(all, more...)
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			table.RawSetString(key, toLua(state, field))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	default:
		return lua.LNil
	}
	return table
}

func TestArgoCD(t *testing.T) {
	blank := stored{
		"no status",
		fixture.Load("healthy").Objects.Only("OperandRequest").Patch("OperandRequest", "status: null")[0],
		progressing,
	}
	for _, s := range append(withUnjudged(storedRequests(t)), blank) {
		// As in Argo CD, the string library stays closed.
		state := lua.NewState(lua.Options{SkipOpenLibs: true})
		lua.OpenBase(state)
		state.SetGlobal("obj", toLua(state, s.request.Object))
		require.NoError(t, state.DoFile(fixture.Path("config", "gitops", "argocd-health.lua")), s.name)
		assert.Equal(t, string(s.want), state.GetField(state.Get(-1), "status").String(), s.name)
		state.Close()
	}
}

func TestArgoCDOperatorHasTheSameCheck(t *testing.T) {
	type check struct{ Group, Kind, Check string }
	var patch struct {
		Spec struct{ ResourceHealthChecks []check }
	}
	file, err := os.ReadFile(fixture.Path("config", "gitops", "argocd-operator.yaml"))
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(file, &patch))
	script, err := os.ReadFile(fixture.Path("config", "gitops", "argocd-health.lua"))
	require.NoError(t, err)
	assert.Equal(t, []check{{"operator.ibm.com", "OperandRequest", string(script)}}, patch.Spec.ResourceHealthChecks)
}

func TestFlux(t *testing.T) {
	file, err := os.ReadFile(fixture.Path("config", "gitops", "flux-health.yaml"))
	require.NoError(t, err)
	var spec struct {
		HealthCheckExprs []struct{ InProgress, Failed, Current string }
	}
	require.NoError(t, yaml.Unmarshal(file, &spec))
	// Flux binds each top-level field of the object to a variable.
	env, err := cel.NewEnv(cel.Variable("metadata", cel.DynType), cel.Variable("status", cel.DynType))
	require.NoError(t, err)
	exprs := spec.HealthCheckExprs[0]
	verdicts := []health{progressing, degraded, healthy}
	var programs []cel.Program
	for _, source := range []string{exprs.InProgress, exprs.Failed, exprs.Current} {
		ast, issues := env.Compile(source)
		require.NoError(t, issues.Err())
		program, err := env.Program(ast)
		require.NoError(t, err)
		programs = append(programs, program)
	}
	for _, s := range withUnjudged(storedRequests(t)) {
		got := progressing
		for i, program := range programs {
			result, _, err := program.Eval(s.request.Object)
			require.NoError(t, err, s.name)
			if result.Value() == true {
				got = verdicts[i]
				break
			}
		}
		assert.Equal(t, s.want, got, s.name)
	}
}

func plainStatus(t *testing.T, request *fixture.Object) kstatus.Status {
	t.Helper()
	result, err := kstatus.Compute(request)
	require.NoError(t, err)
	return result.Status
}

func TestKstatusFollowsOurConditions(t *testing.T) {
	for _, s := range storedRequests(t) {
		want := map[health]kstatus.Status{
			healthy:     kstatus.CurrentStatus,
			progressing: kstatus.InProgressStatus,
			degraded:    kstatus.FailedStatus,
		}[s.want]
		// With neither of our two conditions True, ODLM's first Ready decides.
		entries, _, _ := unstructured.NestedSlice(s.request.Object, "status", "conditions")
		ready := slices.IndexFunc(entries, func(c any) bool { return c.(map[string]any)["type"] == "Ready" })
		if s.want == healthy && ready >= 0 && entries[ready].(map[string]any)["status"] == "False" {
			want = kstatus.InProgressStatus
		}
		if s.request.GetDeletionTimestamp() != nil {
			want = kstatus.TerminatingStatus
		}
		assert.Equal(t, want, plainStatus(t, s.request), s.name)
	}
}

// These are the limits that docs/gitops.md states.
func TestKstatusLimits(t *testing.T) {
	assert.Equal(t, kstatus.CurrentStatus, plainStatus(t, fixture.Load("image-pull").Objects.Only("OperandRequest")[0]),
		"broken, before our first write")
	assert.Equal(t, kstatus.CurrentStatus,
		plainStatus(t, fixture.Load("registry-not-found").Objects.Only("OperandRequest")[0]),
		"broken, with no condition at all")

	all := storedRequests(t)
	fine := fixture.Objects{all[slices.IndexFunc(all, func(s stored) bool { return s.name == "healthy" })].request}
	assert.Equal(t, kstatus.CurrentStatus, plainStatus(t, fine.Patch("OperandRequest", "metadata: {generation: 2}")[0]),
		"edited, and not yet judged")
	staleReady := fine.Replace(`"reason":"operator is ready","status":"True"`,
		`"reason":"operator is ready","status":"False"`)
	assert.Equal(t, kstatus.InProgressStatus, plainStatus(t, staleReady[0]),
		"healthy, with a stale Ready=False of ODLM's first")
}
