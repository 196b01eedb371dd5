package e2e

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"gotest.tools/v3/golden"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/metrics"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/timeline"
)

// TestGoldenPublicNames lists what programs may rely on. Lines may be added to the file.
// A line that changes or goes is a break.
func TestGoldenPublicNames(t *testing.T) {
	t.Parallel()
	names := slices.Concat(
		flagsIn("manager", run(t, exec.Command(filepath.Join(binaries, "manager"), "--help")).errors),
		pluginNames(t), metricNames(), conditionConstants(t),
		jsonFields("status .requests", reflect.TypeFor[[]diagnose.Report]()),
		jsonFields("timeline .requests", reflect.TypeFor[[]timeline.Request]()),
		jsonFields("dump header ", reflect.TypeFor[dump.Header]()),
	)
	slices.Sort(names)
	golden.Assert(t, strings.Join(names, "\n")+"\n", fixture.Golden("", "public-names"))
}

var (
	flagLine    = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+).*?( \(default .*\))?$`)
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
)

func flagsIn(command, help string) (names []string) {
	// The global flags are kubectl's.
	own, _, _ := strings.Cut(help, "Global Flags:")
	for _, m := range flagLine.FindAllStringSubmatch(own, -1) {
		names = append(names, "flag: "+command+" "+m[1]+m[2])
	}
	return names
}

func pluginNames(t *testing.T) (names []string) {
	for _, m := range commandLine.FindAllStringSubmatch(run(t, offline(nil, "--help")).out, -1) {
		names = append(names, flagsIn("kubectl opreq "+m[1], run(t, offline(nil, m[1], "--help")).out)...)
	}
	for _, command := range [][]string{
		{"status", "--subscriptions"},
		{"status", "deployment/login-operator"},
		{"timeline"},
	} {
		output := run(t, offline(nil, append(command, "-o", "json", "-f", fixture.Load("healthy").File())...)).out
		for key := range gjson.Parse(output).Map() {
			if name := "json: " + command[0] + " ." + key; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func jsonFields(path string, of reflect.Type) (names []string) {
	switch of.Kind() {
	case reflect.Pointer:
		return jsonFields(path, of.Elem())
	case reflect.Slice:
		return jsonFields(path+"[]", of.Elem())
	case reflect.Struct:
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch {
			case name == "-" || !field.IsExported():
			case field.Anonymous:
				names = append(names, jsonFields(path, field.Type)...)
			default:
				names = append(append(names, "json: "+path+"."+name), jsonFields(path+"."+name, field.Type)...)
			}
		}
	}
	return names
}

var description = regexp.MustCompile(`fqName: "(\w+)".*variableLabels: (\{.*?\})`)

func metricNames() (names []string) {
	descriptions := make(chan *prometheus.Desc, 100)
	metrics.NewCollector(nil).Describe(descriptions)
	metrics.Self{}.Describe(descriptions)
	close(descriptions)
	for d := range descriptions {
		m := description.FindStringSubmatch(d.String())
		names = append(names, "metric: "+m[1]+m[2])
	}
	return names
}

// conditionConstants has the condition types and the reasons.
func conditionConstants(t *testing.T) (names []string) {
	files, err := filepath.Glob(fixture.Path("pkg", "conditions", "*.go"))
	require.NoError(t, err)
	for _, path := range slices.DeleteFunc(files,
		func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, constant := range group.Specs {
					names = append(names, "pkg/conditions: "+source(t, constant))
				}
			}
		}
	}
	return names
}

func source(t *testing.T, node ast.Node) string {
	var out bytes.Buffer
	require.NoError(t, format.Node(&out, token.NewFileSet(), node))
	return out.String()
}
