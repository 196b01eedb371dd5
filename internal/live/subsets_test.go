package live

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// asWatched answers each query with only what the manager's watch would keep.
type asWatched struct {
	view.Source
	t       *testing.T
	dropped *int
}

func (s asWatched) Read(q view.Query) (kept []metav1.Object, gap *view.Gap) {
	manager := &Cluster{options: Options{ClusterWide: true, Wake: func([]watchers.Subject) {}}}
	query := manager.translate(q)
	objects, gap := s.Source.Read(q)
	if query.Subset == "" && query.Fields != notEnded {
		return objects, gap
	}
	for _, object := range objects {
		raw, err := json.Marshal(object)
		require.NoError(s.t, err)
		object, err = decode(q.Kind, query.Subset, raw)
		require.NoError(s.t, err)
		phase := fields.Set{"status.phase": gjson.GetBytes(raw, "status.phase").Str}
		if object != nil && fields.ParseSelectorOrDie(query.Fields).Matches(phase) {
			kept = append(kept, object)
		}
	}
	*s.dropped += len(objects) - len(kept)
	return kept, gap
}

func TestWhatAWatchDropsChangesNoVerdict(t *testing.T) {
	dropped := 0
	for _, c := range fixture.Cases() {
		verdicts := func(source view.Source) (lines []string) {
			for _, report := range fixture.Judge(source, c.Options(), c.Now) {
				for _, row := range report.Rows {
					lines = append(lines, fmt.Sprint(row.Service, row.Status, row.Reason, row.Culprit, row.Message))
				}
			}
			return lines
		}
		assert.Equal(t, verdicts(c.Snapshot()), verdicts(asWatched{c.Snapshot(), t, &dropped}), c.Name)
	}
	assert.Greater(t, dropped, 20)
}
