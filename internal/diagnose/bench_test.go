package diagnose_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// BenchmarkRequest compares a request whose ten Subscriptions are diagnosed already with one whose are not,
// and with decoding it.
func BenchmarkRequest(b *testing.B) {
	objects := fixture.Installed("ns", "o0", "o1", "o2", "o3", "o4", "o5", "o6", "o7", "o8", "o9")
	objects = objects.With(objects.Applying().PlanFailed("no").
		Only("InstallPlan/install-o0", "ClusterServiceVersion/o0"))
	v := &view.View{Source: objects.Snapshot()}
	request, _ := v.Request("ns", "services")
	shared := diagnose.New(diagnose.DefaultOptions())
	previous := shared.Request(v, request, nil, time.Now())
	raw, err := objects.Only("OperandRequest")[0].MarshalJSON()
	require.NoError(b, err)

	b.Run("shared", func(b *testing.B) {
		for b.Loop() {
			shared.Request(v, request, previous, time.Now())
		}
	})
	b.Run("alone", func(b *testing.B) {
		for b.Loop() {
			diagnose.New(diagnose.DefaultOptions()).Request(v, request, previous, time.Now())
		}
	})
	b.Run("decoding", func(b *testing.B) {
		for b.Loop() {
			_, err := view.Decode(view.RequestKind, raw)
			require.NoError(b, err)
		}
	})
}
