package view

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Snapshot is a Source of objects held in memory. Its zero value is empty.
type Snapshot struct {
	// Complete declares that whatever the snapshot lacks does not exist.
	Complete bool
	// APIs lists the served kinds, and is nil if that is not known. A version
	// whose kinds are nil is served, but did not say what it holds.
	APIs map[schema.GroupVersion][]string

	// Prepare, if set, may add objects before a query is answered.
	Prepare func(Query)

	shelves map[shelfKey]*shelf
	edits   int
}

// An empty namespace holds the cluster-scoped objects, and the marks that hold for every namespace.
type shelfKey struct {
	kind      schema.GroupKind
	namespace string
}

type shelf struct {
	objects   map[string]metav1.Object
	sorted    []metav1.Object
	collected bool
	// read lists what a dump has read, where that is less than all.
	read []Coverage
	gap  *Gap
}

func (s *Snapshot) edit(kind schema.GroupKind, namespace string) *shelf {
	s.edits++
	if s.shelves == nil {
		s.shelves = map[shelfKey]*shelf{}
	}
	key := shelfKey{kind, namespace}
	if s.shelves[key] == nil {
		s.shelves[key] = &shelf{objects: map[string]metav1.Object{}}
	}
	s.shelves[key].sorted = nil
	return s.shelves[key]
}

// Put adds or replaces an object. Its kind then counts as collected in its namespace.
func (s *Snapshot) Put(kind schema.GroupKind, object metav1.Object) {
	s.PutOnly(kind, object)
	if object.GetNamespace() != "" {
		s.MarkCollected(kind, object.GetNamespace())
	}
}

// PutOnly is like Put, and says nothing about the other objects of the kind.
func (s *Snapshot) PutOnly(kind schema.GroupKind, object metav1.Object) {
	s.edit(kind, object.GetNamespace()).objects[Identity(object)] = object
}

// Remove takes an object out.
func (s *Snapshot) Remove(kind schema.GroupKind, object metav1.Object) {
	delete(s.edit(kind, object.GetNamespace()).objects, Identity(object))
}

// MarkCollected declares that all objects of a kind in a namespace, or in every one if it is empty, are here.
func (s *Snapshot) MarkCollected(kind schema.GroupKind, namespace string) {
	s.edit(kind, namespace).collected = true
}

// MarkRead declares that all objects of a kind in a namespace that the coverage selects are here.
func (s *Snapshot) MarkRead(kind schema.GroupKind, namespace string, coverage Coverage) {
	shelf := s.edit(kind, namespace)
	shelf.read = append(shelf.read, coverage)
}

// MarkGap records why a kind could not be collected.
func (s *Snapshot) MarkGap(gap Gap) { s.edit(gap.Kind, gap.Namespace).gap = &gap }

// Read implements Source.
func (s *Snapshot) Read(query Query) ([]metav1.Object, *Gap) {
	if s.Prepare != nil {
		s.Prepare(query)
	}
	kind := query.Kind.GroupKind()
	here := s.shelves[shelfKey{kind, query.Namespace}]
	everywhere := s.shelves[shelfKey{kind, ""}]
	if query.Namespace == "" && (query.Name == "" || query.Kind == DeploymentKind) {
		return query.filter(s.all(kind)), s.anyGap(kind)
	}
	found := here.matching(query)
	if len(found) == 0 && query.Name != "" {
		found = everywhere.matching(query)
	}
	// The output of `kubectl get packagemanifests -A` has a package only in its catalog's namespace.
	if query.Kind == PackageKind {
		for _, namespace := range GlobalCatalogNamespaces {
			global := s.shelves[shelfKey{kind, namespace}]
			found = withOthers(found, global.matching(query))
			if global != nil && global.collected {
				everywhere = global
			}
		}
	}
	switch {
	case here.answers(query), everywhere.answers(query):
		return found, nil
	case here != nil && here.gap != nil:
		return found, here.gap
	case s.Complete:
		return found, nil
	default:
		return found, &Gap{Obstacle: NotCollected, Kind: kind, Namespace: query.Namespace}
	}
}

// withOthers adds the objects of more that are not among objects yet.
func withOthers(objects, more []metav1.Object) []metav1.Object {
	for _, other := range more {
		if !slices.ContainsFunc(objects,
			func(object metav1.Object) bool { return Identity(object) == Identity(other) }) {
			objects = append(slices.Clip(objects), other)
		}
	}
	return objects
}

func (s *shelf) answers(query Query) bool {
	return s != nil && (s.collected || slices.ContainsFunc(s.read, func(c Coverage) bool {
		return c.includes(query.Coverage())
	}))
}

func (s *shelf) matching(query Query) []metav1.Object {
	if s == nil {
		return nil
	}
	if object, ok := s.objects[query.Name]; ok {
		return []metav1.Object{object}
	}
	if query.Name != "" && query.Kind != PackageKind {
		return nil
	}
	return query.filter(s.list())
}

func (s *shelf) list() []metav1.Object {
	if s.sorted == nil {
		for _, identity := range slices.Sorted(maps.Keys(s.objects)) {
			s.sorted = append(s.sorted, s.objects[identity])
		}
	}
	return s.sorted
}

func (s *Snapshot) all(kind schema.GroupKind) (objects []metav1.Object) {
	for key, shelf := range s.shelves {
		if key.kind == kind {
			objects = append(objects, shelf.list()...)
		}
	}
	slices.SortStableFunc(objects, func(a, b metav1.Object) int {
		return cmp.Compare(a.GetNamespace(), b.GetNamespace())
	})
	return objects
}

// anyGap is for custom kinds alone. Of the others, a reader asks again in each namespace that matters.
func (s *Snapshot) anyGap(kind schema.GroupKind) (first *Gap) {
	for key, shelf := range s.shelves {
		if key.kind == kind && shelf.gap != nil && IsCustom(kind) && (first == nil || key.namespace < first.Namespace) {
			first = shelf.gap
		}
	}
	return first
}

func (q Query) filter(objects []metav1.Object) (matching []metav1.Object) {
	if q.Name == "" && q.Labels == "" && q.About == (About{}) {
		return objects
	}
	selector, err := labels.Parse(q.Labels)
	if err != nil {
		return nil
	}
	for _, object := range objects {
		event, isEvent := object.(*corev1.Event)
		if (q.Name == "" || q.Name == object.GetName()) && selector.Matches(labels.Set(object.GetLabels())) &&
			(!isEvent || (IsRead(event) && q.About.selects(event))) {
			matching = append(matching, object)
		}
	}
	return matching
}

// Serves implements Source.
func (s *Snapshot) Serves(kind schema.GroupVersionKind) (bool, *Gap) {
	for version, kinds := range s.APIs {
		if kind.Version == "" && version.Group == kind.Group && slices.Contains(kinds, kind.Kind) {
			return true, nil
		}
	}
	kinds, listed := s.APIs[kind.GroupVersion()]
	if s.APIs == nil || (listed && kinds == nil) {
		return false, &Gap{Obstacle: NotCollected, Kind: kind.GroupKind()}
	}
	return slices.Contains(kinds, kind.Kind), nil
}

// Record implements Source.
func (s *Snapshot) Record(read func()) Receipt {
	read()
	return snapshotReceipt{s, s.edits}
}

type snapshotReceipt struct {
	snapshot *Snapshot
	edits    int
}

func (r snapshotReceipt) Stale() bool { return r.edits != r.snapshot.edits }

// Reuse implements Source.
func (s *Snapshot) Reuse(receipt Receipt) bool {
	return receipt == Receipt(snapshotReceipt{s, s.edits})
}

// Kinds lists those of which the snapshot holds an object.
func (s *Snapshot) Kinds() (kinds []schema.GroupVersionKind) {
	for _, shelf := range s.shelves {
		for _, object := range shelf.objects {
			typed, ok := object.(typedObject)
			if ok && !slices.Contains(kinds, typed.GetObjectKind().GroupVersionKind()) {
				kinds = append(kinds, typed.GetObjectKind().GroupVersionKind())
			}
			break
		}
	}
	slices.SortFunc(kinds, func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) })
	return kinds
}
