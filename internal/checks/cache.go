package checks

import (
	"maps"
	"time"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// cache lets a thousand requests use one result, until something that it has read changes.
type cache[K comparable, V any] map[K]cached[V]

type cached[V any] struct {
	value   V
	unseen  view.Unseen
	tenant  view.Answers
	receipt view.Receipt
	until   time.Time
}

// get returns an earlier value if that still holds and fits, and otherwise a new one.
// What it could not see counts again.
func (c cache[K, V]) get(v *view.View, key K, fits func(V) bool, judge func() V) V {
	entry, known := c[key]
	if known && fits(entry.value) && v.Agrees(entry.tenant) && !v.Passed(entry.until) && v.Source.Reuse(entry.receipt) {
		v.Recall(entry.unseen)
		return entry.value
	}
	entry.receipt = v.Source.Record(func() {
		entry.tenant = v.Asking(func() {
			entry.until = v.Until(func() { entry.unseen = v.Track(func() { entry.value = judge() }) })
		})
	})
	if !v.Loading() {
		c[key] = entry
	}
	return entry.value
}

func (c cache[K, V]) dropStale() {
	maps.DeleteFunc(c, func(_ K, entry cached[V]) bool { return entry.receipt.Stale() })
}
