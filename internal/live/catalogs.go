package live

import (
	"sync"
	"time"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// catalogChanges remembers which catalogs were seen to change.
// Only their packages are listed more than once, so a cluster at rest costs no calls.
type catalogChanges struct {
	// first holds the first state that was seen of each catalog, and changed the catalogs that have left it.
	first, changed sync.Map
}

func (c *catalogChanges) relistFor(q view.Query) time.Duration {
	revision := q.Revision
	if revision.CatalogState == "" {
		return 0
	}
	if first, _ := c.first.LoadOrStore(revision.Catalog, revision.CatalogState); first != revision.CatalogState {
		c.changed.Store(revision.Catalog, nil)
	}
	if _, changed := c.changed.Load(revision.Catalog); changed {
		return durations.PackageServerLag
	}
	return 0
}
