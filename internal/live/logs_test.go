package live_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/logs"
)

// kubelet serves the stored pieces of two runs.
// Like a real one, it counts the bytes from the first piece that it sends.
func kubelet(previous, current []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pieces := current
		query := r.URL.Query()
		if query.Get("previous") == "true" {
			pieces = previous
		}
		lines, _ := strconv.Atoi(query.Get("tailLines"))
		limit, _ := strconv.ParseInt(query.Get("limitBytes"), 10, 64)
		_, _ = io.CopyN(w, strings.NewReader(strings.Join(pieces[max(len(pieces)-lines, 0):], "")), limit)
	}
}

func TestTheEndOfTheLastRunIsQuoted(t *testing.T) {
	last := []string{"\nFATAL: no\n"}
	gone := []string{"unable to retrieve container logs for containerd://1"}
	for name, c := range map[string]struct {
		kubelet http.Handler
		want    string
	}{
		"after an endless line": {
			kubelet(append(slices.Repeat([]string{strings.Repeat("x", 16<<10)}, 600), last...), nil),
			"FATAL: no",
		},
		"when it has died again":  {kubelet(gone, last), "FATAL: no"},
		"when both runs are gone": {kubelet(gone, gone), ""},
	} {
		server := httptest.NewServer(c.kubelet)
		t.Cleanup(server.Close)
		source, err := live.Logs(&rest.Config{Host: server.URL})
		require.NoError(t, err)
		excerpt, err := logs.NewReader(source).Quote(t.Context(), logs.Query{
			Namespace: "ns",
			Pod:       "pod",
			Container: "main",
			Previous:  true,
		})
		if c.want == "" {
			assert.ErrorContains(t, err, "no longer has", name)
		} else if assert.NoError(t, err, name) {
			assert.Equal(t, []string{c.want}, excerpt.Lines, name)
		}
	}
}
