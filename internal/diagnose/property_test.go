package diagnose_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func verdicts(reports []*diagnose.Report) (lines []string) {
	for _, r := range reports {
		for _, row := range r.Rows {
			lines = append(lines,
				fmt.Sprint(r.Namespace, r.Name, row.Service, row.Status,
					row.Reason, row.Culprit, row.Since, row.Message))
		}
	}
	return lines
}

func TestOrderOfObjectsAndClausesChangesNothing(t *testing.T) {
	random := seeded()
	for _, c := range fixture.Cases() {
		shuffled := c.Edited(func(o objects) objects {
			o = slices.Clone(o)
			random.Shuffle(len(o), func(i, j int) { o[i], o[j] = o[j], o[i] })
			for _, message := range resolverMessages(o) {
				clauses := strings.Split(message, ", ")
				random.Shuffle(len(clauses), func(i, j int) { clauses[i], clauses[j] = clauses[j], clauses[i] })
				o = o.Replace(strings.ReplaceAll(message, ">", `\u003e`), strings.Join(clauses, ", "))
			}
			return o
		})
		assert.Equal(t, verdicts(c.Judge()), verdicts(shuffled.Judge()), c.Name)
	}
}

func resolverMessages(o objects) (messages []string) {
	for _, after := range strings.Split(string(o.JSON()), "constraints not satisfiable: ")[1:] {
		message, _, _ := strings.Cut(after, `"`)
		// A constraint is quoted, and may hold commas of its own.
		if !strings.Contains(message, "with constraint") {
			messages = append(messages, strings.ReplaceAll(message, `\u003e`, ">"))
		}
	}
	return messages
}

func TestRenamingChangesNoVerdict(t *testing.T) {
	undo := strings.NewReplacer("moved-", "", "-orchestrator", "-operator")
	for _, c := range fixture.Cases() {
		renamed := c.Edited(func(o objects) objects {
			return o.InNamespaces("moved").Replace("-operator", "-orchestrator").
				Replace("olm-orchestrator", "olm-operator").Replace("catalog-orchestrator", "catalog-operator")
		})
		assert.Equal(t, undo.Replace(strings.Join(verdicts(c.Judge()), "\n")),
			undo.Replace(strings.Join(verdicts(renamed.Judge()), "\n")), c.Name)
	}
}

func TestUnrelatedNamespacesChangeNoVerdict(t *testing.T) {
	random := seeded()
	cases := fixture.Cases()
	for _, c := range cases {
		other := cases[random.IntN(len(cases))].Objects.InNamespaces("zz")
		other = slices.DeleteFunc(other, func(o *fixture.Object) bool {
			return !strings.HasPrefix(o.GetNamespace(), "zz-")
		})
		alone := c.Judge()
		crowded := c.Edited(func(o objects) objects { return o.With(other) }).Judge()
		require.Greater(t, len(crowded), len(alone))
		assert.Equal(t, verdicts(alone), verdicts(crowded[:len(alone)]), c.Name)
	}
}

func TestAnyObjectMayBeMissing(t *testing.T) {
	for _, c := range fixture.Cases() {
		snapshot := c.Objects.Snapshot()
		for _, object := range c.Objects {
			fixture.Event{Type: "DELETED", Object: object}.ApplyTo(snapshot)
			for _, report := range fixture.Judge(snapshot, c.Options(), c.Now) {
				require.NoError(t, fixture.CheckReport(report), c.Name)
			}
			fixture.Event{Object: object}.ApplyTo(snapshot)
		}
	}
}

// eachFieldRemoved calls try with one field of value gone at a time.
func eachFieldRemoved(value any, path string, try func(path string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachFieldRemoved(item, path+"[]", try)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field := value[key]
			delete(value, key)
			try(path + "." + key)
			value[key] = field
			eachFieldRemoved(field, path+"."+key, try)
		}
	}
}

// Every field of every kind is removed in the first case that has it, and in a seeded sample of the others.
func TestAnyFieldMayBeMissing(t *testing.T) {
	random := seeded()
	tried := map[string]bool{}
	for _, c := range fixture.Cases() {
		snapshot := c.Objects.Snapshot()
		for _, whole := range c.Objects {
			object := whole.DeepCopy()
			fixture.Event{Type: "DELETED", Object: whole}.ApplyTo(snapshot)
			eachFieldRemoved(object.Object, whole.GetKind(), func(path string) {
				if tried[path] && random.IntN(10) > 0 {
					return
				}
				tried[path] = true
				fixture.Event{Object: object}.ApplyTo(snapshot)
				for _, report := range fixture.Judge(snapshot, c.Options(), c.Now) {
					require.NoError(t, fixture.CheckReport(report), c.Name)
				}
				fixture.Event{Type: "DELETED", Object: object}.ApplyTo(snapshot)
			})
			fixture.Event{Object: whole}.ApplyTo(snapshot)
		}
	}
}

// The kinds of a case are added in a random order. A row that names its fault must keep it.
// A healthy row makes no such promise, because a fault may be in a kind that is still to come.
func TestMoreInputNeverLosesTheRightCause(t *testing.T) {
	random := seeded()
	for _, c := range fixture.Cases() {
		whole := c.Judge()
		var kinds []string
		for _, object := range c.Objects {
			kinds = append(kinds, object.GetKind())
		}
		kinds = slices.Compact(slices.Sorted(slices.Values(kinds)))
		for range 5 {
			random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
			snapshot := c.Objects.Only("OperandRequest").Snapshot()
			rightSince := map[*diagnose.Row]int{}
			snapshot.Complete = false
			for added, kind := range kinds {
				for _, object := range c.Objects.Only(kind) {
					fixture.Event{Object: object}.ApplyTo(snapshot)
				}
				for i, report := range fixture.Judge(snapshot, c.Options(), c.Now) {
					for _, want := range whole[i].Select(func(row *diagnose.Row) bool { return row.Warn }) {
						row := report.Row(want.Service)
						since, wasRight := rightSince[want]
						isRight := row != nil && row.Reason == want.Reason
						require.True(t, isRight || !wasRight, "%s: %s had %s with %v, and lost it with %s: %+v",
							c.Name, want.Service, want.Reason, kinds[:since+1], kind, row)
						if isRight && !wasRight {
							rightSince[want] = added
						}
					}
				}
			}
		}
	}
}
