package watchers

import (
	"errors"
	"slices"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// A topic is one object, or one namespace, of one informer.
type topic struct {
	informer *informer
	key      types.NamespacedName
	// A handle is a sixth of a Subject's size, and each subject reads many topics.
	readers map[unique.Handle[Subject]]struct{}
	version uint64
}

type reading struct {
	topic   *topic
	version uint64
}

// Reader reads on behalf of one subject. A subject has one Reader at a time.
type Reader struct {
	set      *Set
	subject  unique.Handle[Subject]
	readings []reading
	// used holds the informers of the readings.
	used map[*informer]struct{}
	// started is not nil during Prefetch, and holds the informers that have no answer yet.
	started map[*informer]bool
}

// Reader begins a pass over a subject.
func (s *Set) Reader(subject Subject) *Reader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	r := &Reader{set: s, subject: unique.Make(subject), readings: s.spareReadings, used: map[*informer]struct{}{}}
	s.spareReadings = nil
	return r
}

// List returns the query's objects, which are shared and must not be changed.
// With an error there may be more: it is ErrLoading, ErrNotServed, ErrOverLimit, the server's Forbidden,
// an *Outage, or the decoder's own.
func (r *Reader) List(query Query) ([]metav1.Object, error) { return r.read(keyOf(query), query) }

// Serves returns nil if the cluster serves the kind, and otherwise an error as List does.
// An empty version stands for any of the group's.
func (r *Reader) Serves(kind schema.GroupVersionKind) error {
	_, err := r.read(informerKey{kind: kind, discoverOnly: true}, Query{})
	return err
}

func (r *Reader) read(key informerKey, query Query) ([]metav1.Object, error) {
	r.set.mutex.Lock()
	defer r.set.mutex.Unlock()
	if r.isFull() {
		known := r.set.informers[key]
		if _, isUsed := r.used[known]; !isUsed && (known == nil || !known.followed) {
			return nil, ErrOverLimit
		}
	}
	informer := r.set.informer(key)
	r.used[informer] = struct{}{}
	if r.started != nil && errors.Is(informer.err, ErrLoading) {
		r.started[informer] = true
	} else if r.set.options.Wake == nil {
		r.set.mutex.Unlock()
		<-informer.done
		r.set.mutex.Lock()
	}
	if errors.Is(informer.err, ErrNotServed) {
		select {
		case informer.missed <- struct{}{}:
		default:
		}
	}
	picked := types.NamespacedName{Namespace: query.Namespace, Name: query.Name}
	if informer.clusterScoped {
		picked.Namespace = ""
	}
	t := informer.topics[picked]
	if t == nil {
		t = &topic{informer: informer, key: picked, readers: map[unique.Handle[Subject]]struct{}{}}
		informer.topics[picked] = t
	}
	t.readers[r.subject] = struct{}{}
	r.readings = append(r.readings, reading{t, t.version})
	return informer.pick(picked)
}

func (r *Reader) isFull() bool {
	return r.set.options.MostInformers > 0 && len(r.used) >= r.set.options.MostInformers
}

// Prefetch is for a Set that does not watch.
// It runs read, whose reads get ErrLoading and do not wait, and then waits for them all side by side.
// It reports whether it waited, which means that read must run again.
func (r *Reader) Prefetch(read func()) (waited bool) {
	r.started = map[*informer]bool{}
	read()
	for informer := range r.started {
		<-informer.done
	}
	waited = len(r.started) > 0
	r.started = nil
	return waited && r.set.ctx.Err() == nil
}

// Done ends the pass. From now on the subject is woken by changes to what this
// Reader read, and by nothing else. So a pass that reads nothing forgets the subject.
func (r *Reader) Done() {
	s := r.set
	s.mutex.Lock()
	defer s.mutex.Unlock()
	current := make(map[*topic]bool, len(s.interests[r.subject]))
	var topics []*topic
	for _, reading := range r.readings {
		if !current[reading.topic] {
			current[reading.topic] = true
			topics = append(topics, reading.topic)
		}
	}
	for _, t := range s.interests[r.subject] {
		if !current[t] {
			r.leave(t)
		}
	}
	s.interests[r.subject] = slices.Clone(topics)
	if len(topics) == 0 {
		delete(s.interests, r.subject)
	}
	clear(r.readings)
	s.spareReadings = r.readings[:0]
	r.readings = nil
	r.used = nil
}

func (r *Reader) leave(t *topic) {
	delete(t.readers, r.subject)
	if len(t.readers) > 0 {
		return
	}
	// Changes no longer reach the topic, so its receipts must become invalid.
	t.version++
	delete(t.informer.topics, t.key)
	if len(t.informer.topics) == 0 {
		r.set.stopIfIdle(t.informer)
		// A revision may come back, and must then be listed again.
		if key := t.informer.key; key.revision != "" && r.set.options.Wake != nil {
			delete(r.set.informers, key)
			t.informer.stop()
		}
	}
}

// Receipt identifies the reads behind a result that several subjects share.
type Receipt struct {
	set      *Set
	readings []reading
	// partial is set if a read may have been over the limit. Another subject may still have room.
	partial bool
}

// Stale reports whether something that the receipt covers has changed, or is no longer watched.
// Its holder should then drop it, because it keeps the informers' objects alive.
func (r Receipt) Stale() bool {
	r.set.mutex.Lock()
	defer r.set.mutex.Unlock()
	return r.stale()
}

func (r Receipt) stale() bool {
	return r.partial ||
		slices.ContainsFunc(r.readings, func(old reading) bool { return old.topic.version != old.version })
}

// Record runs read, and returns a receipt for what it read through r.
func (r *Reader) Record(read func()) Receipt {
	start := len(r.readings)
	read()
	return Receipt{r.set, slices.Clone(r.readings[start:]), r.isFull()}
}

// Reuse reports whether nothing that the receipt covers has changed. If so, all of it counts as read through r.
func (r *Reader) Reuse(receipt Receipt) bool {
	r.set.mutex.Lock()
	defer r.set.mutex.Unlock()
	if receipt.stale() || r.isFull() {
		return false
	}
	for _, reading := range receipt.readings {
		reading.topic.readers[r.subject] = struct{}{}
		r.used[reading.topic.informer] = struct{}{}
	}
	r.readings = append(r.readings, receipt.readings...)
	return true
}
