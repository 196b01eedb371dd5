package olm

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzPatterns(f *testing.F) {
	for _, seed := range []string{
		"",
		"constraints not satisfiable: no operators found in channel a of package b in the catalog referenced by " +
			"subscription c, subscription c exists",
		"constraints not satisfiable: x/b/c/d and @existing/n//d provide Span (g/v1), " +
			"clusterserviceversion d exists and is not referenced by a subscription",
		"constraints not satisfiable: bundle a requires an operator with package: b and with version in range: " +
			">=2.0.0, subscription a exists",
		"[error using catalogsource a/b: x, error using catalog c (in namespace d): y, " +
			"failed to populate resolver cache from source e/f: z]",
		"GroupVersionKind monitoring.coreos.com/v1, Kind=ServiceMonitor not found on the cluster",
		`install strategy failed: Deployment.apps "a" is invalid`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		parsed := parseResolver(message)
		for _, name := range slices.Concat(parsed.subscriptions, parsed.orphans, deploymentsNamedIn(message),
			[]string{parsed.missingFor, parsed.missingName, parsed.rivalAPI}) {
			assert.Contains(t, message, name)
		}
		for _, catalog := range parsed.catalogs {
			assert.Contains(t, message, catalog.Name)
		}
		if api, ok := apiNamedIn(message); ok {
			assert.Contains(t, message, api.Kind)
		}
	})
}
