package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func (w *world) save(text []byte) string {
	file := filepath.Join(w.TempDir(), "objects.yaml")
	require.NoError(w, os.WriteFile(file, text, 0o600))
	return file
}

func assertOnlyDryRuns(t *testing.T, writes []string) {
	t.Helper()
	require.NotEmpty(t, writes)
	for _, call := range writes {
		assert.Regexp(t, `dryRun=All|/selfsubjectaccessreviews`, call)
	}
}

func TestCheckGivesTheSameAnswerOnADump(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").With(
		fixture.Offer(w.namespace, "db", fixture.Channel("db", 1, "")),
		fixture.Offer(w.namespace, "ui", fixture.Channel("ui", 1, "minKubeVersion: 1.99.0")),
	))
	request := fixture.Request(w.namespace, "services", w.namespace, "db", "ui")
	change := w.save(fixture.Registry(w.namespace, "db", "ui").With(request).YAML())
	proxy, throughProxy := w.through()
	live := w.opreq("check", change, throughProxy)
	assert.Equal(t, 1, live.status, live.errors)
	assert.Contains(t, live.out, "Fail: KubernetesVersionUnsupported")
	assertOnlyDryRuns(t, proxy.Writes())
	assert.Equal(t, live.out, w.opreq("check", change, "-f", w.save([]byte(w.opreq("dump").out))).out)
}

func TestCheckTriesTheOperandsWithADryRun(t *testing.T) {
	w := inOwnCluster(t, (*testbed.Cluster).InstallOLM, (*testbed.Cluster).InstallODLM)
	w.apply(fixture.Installed(w.namespace, "db").With(fixture.Offer(w.namespace, "db", fixture.Channel("db", 1, ""))))
	withPort := func(port int) string {
		return w.save(fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: %s}
spec:
  services:
    - name: db
      resources:
        - {apiVersion: v1, kind: Service, name: db, data: {spec: {ports: [{port: %d}]}}}
        - {apiVersion: v1, kind: ResourceQuota, name: db, data: {spec: {}}}`, w.namespace, port).YAML())
	}
	proxy, throughProxy := w.through()
	good := w.opreq("check", withPort(5432), throughProxy)
	assert.Zero(t, good.status, good.out+good.errors)
	assert.NotContains(t, good.errors, "not checked")

	bad := w.opreq("check", withPort(99999), throughProxy)
	assert.Equal(t, 1, bad.status, bad.errors)
	assert.Regexp(t, `Fail: OperandNotCreated(?s:.*)99999`, bad.out)
	assertOnlyDryRuns(t, proxy.Writes())
	assert.NotZero(t, w.kubectl("get", "service/db").status)

	// An administrator of a namespace may not write quotas.
	tenant := w.opreq("check", withPort(5432), "--kubeconfig", w.namespaceAdmin(w.namespace))
	assert.Regexp(t, `not checked with a dry run: ResourceQuota \S+db, because you may not`, tenant.errors)
	assert.NotContains(t, tenant.out, "Fail")
}
