package controller

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// logOutages logs one line when a kind becomes stale and one when that ends, however many watches it has.
func logOutages(ctx context.Context, cluster *live.Cluster) {
	logger := logr.FromContextOrDiscard(ctx)
	var before map[schema.GroupKind]error
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		health := cluster.Health()
		for kind, err := range health {
			if err != nil && before[kind] == nil {
				logger.Error(nil, "Cannot watch; the rows that need this resource are not updated",
					"resource", view.Resource(kind), "err", live.Describe(err))
			}
		}
		for kind, earlier := range before {
			err, needed := health[kind]
			switch {
			case earlier == nil, err != nil:
			case needed:
				logger.Info("Watching again", "resource", view.Resource(kind), "earlierError", live.Describe(earlier))
			default:
				logger.Info("The watch that failed is no longer needed", "resource",
					view.Resource(kind), "earlierError", live.Describe(earlier))
			}
		}
		before = health
	}
}
