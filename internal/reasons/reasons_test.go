package reasons_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/reasons"
)

// constantsIn returns the values of a file's string constants.
func constantsIn(t *testing.T, path string) (values []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			value, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			values = append(values, value)
		}
	}
	return values
}

func TestEveryConstantHasOneEntry(t *testing.T) {
	var names, situations []string
	for _, reason := range reasons.All() {
		names = append(names, reason.Name)
		for _, exception := range reason.Exceptions {
			situations = append(situations, string(exception.When))
		}
	}
	assert.ElementsMatch(t, constantsIn(t, "../../pkg/conditions/reasons.go"), names)
	assert.ElementsMatch(t, constantsIn(t, "situations.go"), slices.Compact(slices.Sorted(slices.Values(situations))))
}

func TestEveryEntryIsComplete(t *testing.T) {
	for _, r := range reasons.All() {
		assert.NotZero(t, r.Patience, r.Name)
		assert.NotEmpty(t, r.Meaning, r.Name)
		needsAction := !r.NoRow && !r.Status.Settled()
		assert.Equal(t, needsAction, r.Fix != "", r.Name)
		assert.Equal(t, needsAction, r.Link != "", r.Name)
		assert.True(t, r.FailsRequest || r.Stage != reasons.Request, r.Name)
	}
}

func TestUnknownReasonStillGivesAdvice(t *testing.T) {
	assert.Equal(t, "kubectl describe pods/p -n ns",
		reasons.Target{Resource: "pods", Namespace: "ns", Name: "p"}.Fill(reasons.Get("New").Confirm))
	assert.NotEmpty(t, reasons.Get("New").Fix)
}

func TestAdviceToReadALogComesWithTheCommand(t *testing.T) {
	for _, base := range reasons.All() {
		variants := []*reasons.Reason{&base}
		for _, exception := range base.Exceptions {
			variants = append(variants, base.In(exception.When))
		}
		for _, r := range variants {
			if regexp.MustCompile(`\blogs?\b`).MatchString(r.Fix) {
				assert.Contains(t, r.Confirm, "kubectl logs", "%s %s", r.Name, r.Situation)
			}
		}
	}
}

func TestNoAdviceEditsARegistryThatIBMManages(t *testing.T) {
	const edit = `SOURCE|(in|to|through) the Operand(Registry|Config)`
	ibm := reasons.Target{Source: "SOURCE", UnderIBM: true}
	for _, r := range reasons.All() {
		assert.NotRegexp(t, edit, r.FixFor(ibm), r.Name)
		for _, exception := range r.Exceptions {
			assert.NotRegexp(t, edit, r.In(exception.When).FixFor(ibm), r.Name)
		}
	}
}
