package reasons_test

import (
	"fmt"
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

func TestEveryClueFillsItsNames(t *testing.T) {
	for _, r := range reasons.All() {
		for _, clues := range r.AllClues() {
			for _, clue := range clues.List {
				for _, m := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(clue.Fix, -1) {
					assert.Contains(t, append(clue.Words.SubexpNames(), "replace"), m[1], clue.When)
				}
			}
		}
	}
}

func TestImageIsCopiedToAMirrorOnlyIfTheRegistryMayHaveIt(t *testing.T) {
	missing := []string{"manifest unknown", "name unknown", "a:1: not found"}
	for _, ofMirror := range missing {
		for _, ofRegistry := range append([]string{"no such host", "i/o timeout", "unauthorized"}, missing...) {
			for _, otherMirror := range []string{"", "\n[n.example/a: manifest unknown]"} {
				once := "(Mirrors also failed: [m.example/a: " + ofMirror + "]" + otherMirror + "): r.example/a: " +
					ofRegistry
				want := "^Copy the image to the mirror m.example"
				if slices.Contains(missing, ofRegistry) {
					want = "^Neither the mirror m.example nor the registry"
				}
				for _, words := range []string{once, once + "; artifact err: " + once} {
					assert.Regexp(t, want, reasons.Get("ImagePullFailed").Given(words, []string{words}).Fix, words)
				}
			}
		}
	}
}

func TestEvidenceChoosesOneFix(t *testing.T) {
	const mirror = "(Mirrors also failed: [m.example:5000/a: %s]): r.example/a: lookup r.example: no such host"
	for _, c := range []struct{ reason, words, want string }{
		{"ImagePullFailed", fmt.Sprintf(mirror, "manifest unknown"), "^Copy the image to the mirror m.example:5000"},
		{"ImagePullFailed", fmt.Sprintf(mirror, "unauthorized"), "^Put credentials for the mirror m.example:5000"},
		{"ImagePullFailed", fmt.Sprintf(mirror, "x509: expired"), "^Check that the node can reach the mirror"},
		{"CatalogSourceUnreachable", fmt.Sprintf(mirror, "unauthorized"), "^Put credentials for the mirror"},
		{"CatalogSourceUnreachable", "unauthorized", "spec.secrets"},
		{"ImagePullFailed", "toomanyrequests: unauthorized users are limited", "limits the number of pulls"},
		{"ImagePullFailed", "tls: x509: certificate signed by unknown authority", "add its CA"},
		{"ImagePullFailed", "no image found in manifest list for architecture s390x", "CPU architecture"},
		{"ImagePullFailed", "r.example/a:1: not found", "has no such image"},
		{"ImagePullFailed", "something new", "^Check that the image exists"},
		{"PodUnschedulable", "3 node(s) had untolerated taint, 2 Insufficient memory.", "enough free memory,"},
		{"PodUnschedulable", "3 node(s) had untolerated taint.", "^Add a node that the pod may run on"},
		{"PodUnschedulable", "1 Insufficient cpu, 2 node(s) didn't match pod anti-affinity rules", "fewer replicas"},
		{"VolumeNotBound", "no persistent volumes available for this claim and no storage class is set", "default"},
		{"VolumeNotBound", `failed to provision volume with StorageClass "a": full`, "^Fix the error that the prov"},
		{"ContainerConfigError", "couldn't find key a.b in Secret ns/db.", `^Add the key a.b to Secret ns/db\. `},
		{"PodCreationForbidden", "failed quota: q: must specify limits.cpu", "LimitRange"},
		{"CrashLooping", `User "u" cannot list resource "nodes" in API group "" at the cluster scope`, "whole cluster"},
		{"CrashLooping", `err="no matches for kind \"Route\" in version \"a.io/v1\""`, `provides Route \(a.io/v1\)`},
		{"CrashLooping", "exec /manager: exec format error", "CPU architecture"},
	} {
		fix := reasons.Get(c.reason).Given("cannot pull image", []string{c.words}).FixFor(reasons.Target{})
		assert.Regexp(t, c.want, fix, c.words)
		assert.NotContains(t, fix, "{")
	}
	catalog := reasons.Get("CatalogSourceUnreachable")
	assert.Same(t, catalog, catalog.Given("OLM cannot reach it", []string{"connection refused"}), "it is no pull")
	assert.Contains(t, reasons.Get("ImagePullFailed").
		Given("cannot pull image", []string{"manifest unknown", "its database: connection refused"}).Fix,
		"no such image", "earlier evidence wins")
}
