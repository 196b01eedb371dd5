package diagnose_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// The golden files name the check behind each row.
func TestEveryCheckFiresInACase(t *testing.T) {
	listed := sets.New[string]()
	eachFile(t, "internal", ".go", func(text []byte) {
		file, err := parser.ParseFile(token.NewFileSet(), "", text, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if list, ok := node.(*ast.CompositeLit); ok && isListOfChecks(list) {
				listed.Insert(checksIn(list.Elts)...)
			}
		}
	})
	require.Greater(t, listed.Len(), 100)

	fired := sets.New[string]()
	eachFile(t, "testdata/golden", ".txt", func(text []byte) {
		for _, match := range checkInGolden.FindAllSubmatch(text, -1) {
			fired.Insert(strings.Split(string(match[1]), "/")...)
		}
	})
	assert.Empty(t, sets.List(listed.Difference(fired)), "add a case or a variant in which these checks fire")
}

var checkInGolden = regexp.MustCompile(`check=([\w/]+)`)

func eachFile(t *testing.T, folder, extension string, read func(text []byte)) {
	files := os.DirFS(fixture.Path(folder))
	require.NoError(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != extension {
			return err
		}
		text, err := fs.ReadFile(files, name)
		read(text)
		return err
	}))
}

func isListOfChecks(list *ast.CompositeLit) bool {
	return list.Type != nil && strings.HasPrefix(types.ExprString(list.Type), "[]finding.Check[")
}

// checksIn leaves out the conditions of OnlyIf and NoFaultIf.
func checksIn(expressions []ast.Expr) (names []string) {
	for _, expression := range expressions {
		switch expression := expression.(type) {
		case *ast.Ident:
			names = append(names, expression.Name)
		case *ast.CallExpr:
			arguments := expression.Args
			if strings.HasPrefix(types.ExprString(expression.Fun), "finding.") {
				arguments = arguments[1:]
			}
			names = append(names, checksIn(arguments)...)
		}
	}
	return names
}
