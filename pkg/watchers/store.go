package watchers

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// entry carries a decoded object through the reflector, which needs its name and version.
type entry struct {
	metav1.PartialObjectMetadata
	// object is nil if it is not of the subset.
	object metav1.Object
}

// undecodable replaces an object that Decode refused, so that it is never taken for absent.
type undecodable struct {
	metav1.ObjectMeta
	err error
}

func (i *informer) decode(raw []byte) *entry {
	metadata := gjson.GetBytes(raw, "metadata")
	e := &entry{}
	// Without a copy, each string would keep all of the metadata alive until the list ends.
	e.Namespace = strings.Clone(metadata.Get("namespace").Str)
	e.Name = strings.Clone(metadata.Get("name").Str)
	e.ResourceVersion = strings.Clone(metadata.Get("resourceVersion").Str)
	var err error
	e.object, err = i.set.options.Decode(i.key.kind, i.key.subset, raw)
	if err != nil {
		e.object = &undecodable{e.ObjectMeta, fmt.Errorf("%s: %w", e.Name, err)}
	}
	return e
}

// shelf is one namespace's objects by name. Readers hold on to it, so a change makes a new one.
type shelf []metav1.Object

func (s shelf) named(name string) (from, to int) {
	from, _ = slices.BinarySearchFunc(s, name, func(o metav1.Object, name string) int {
		return cmp.Compare(o.GetName(), name)
	})
	for to = from; to < len(s) && s[to].GetName() == name; {
		to++
	}
	return from, to
}

// matching returns all objects if name is empty.
func (s shelf) matching(name string) shelf {
	if name == "" {
		return s
	}
	from, to := s.named(name)
	return s[from:to]
}

// pick needs the mutex.
func (i *informer) pick(key types.NamespacedName) ([]metav1.Object, error) {
	objects := i.shelves[key.Namespace].matching(key.Name)
	if key.Namespace == "" && !i.clusterScoped {
		objects = nil
		for _, namespace := range slices.Sorted(maps.Keys(i.shelves)) {
			objects = append(objects, i.shelves[namespace].matching(key.Name)...)
		}
	}
	isUndecodable := func(o metav1.Object) bool { _, is := o.(*undecodable); return is }
	for _, object := range objects {
		if bad, is := object.(*undecodable); is {
			return slices.DeleteFunc(slices.Clone(objects), isUndecodable), cmp.Or(i.err, bad.err)
		}
	}
	return slices.Clip(objects), i.err
}

// Add, Update, Delete, Replace and Resync make the informer its reflector's store.

func (i *informer) Add(item any) error    { return i.change(item, true) }
func (i *informer) Update(item any) error { return i.change(item, true) }
func (i *informer) Delete(item any) error { return i.change(item, false) }
func (i *informer) Resync() error         { return nil }

func (i *informer) Replace(items []any, _ string) error {
	shelves := map[string]shelf{}
	for _, item := range items {
		e, ok := item.(*entry)
		if !ok {
			return fmt.Errorf("unexpected %T in a list", item)
		}
		shelves[e.object.GetNamespace()] = append(shelves[e.object.GetNamespace()], e.object)
	}
	for _, objects := range shelves {
		slices.SortStableFunc(objects, func(a, b metav1.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	}
	i.publish(func() ([]*topic, []types.NamespacedName) {
		i.listed()
		return i.replace(shelves, nil)
	})
	return nil
}

func (i *informer) change(item any, exists bool) error {
	e, ok := item.(*entry)
	if !ok {
		return fmt.Errorf("unexpected %T in a watch", item)
	}
	key := types.NamespacedName{Namespace: e.Namespace, Name: e.Name}
	var now shelf
	if exists && e.object != nil {
		now = shelf{e.object}
	}
	i.publish(func() ([]*topic, []types.NamespacedName) {
		objects := i.shelves[key.Namespace]
		from, to := objects.named(key.Name)
		if len(now)+to-from == 0 || reflect.DeepEqual(objects[from:to], now) {
			return nil, nil
		}
		i.shelves[key.Namespace] = slices.Concat(objects[:from], now, objects[to:])
		if len(i.shelves[key.Namespace]) == 0 {
			delete(i.shelves, key.Namespace)
		}
		var touched []*topic
		for _, covering := range []types.NamespacedName{key, {Namespace: key.Namespace}, {Name: key.Name}, {}} {
			touched = append(touched, i.topics[covering])
		}
		return touched, []types.NamespacedName{key}
	})
	return nil
}

// replace sets what readers get, and returns what publish needs. It needs the mutex.
func (i *informer) replace(shelves map[string]shelf, err error) (touched []*topic, changed []types.NamespacedName) {
	sameObjects := reflect.DeepEqual(shelves, i.shelves)
	if sameObjects && sameError(err, i.err) {
		return nil, nil
	}
	if !sameObjects && len(i.followers) > 0 {
		for _, objects := range slices.Concat(slices.Collect(maps.Values(i.shelves)),
			slices.Collect(maps.Values(shelves))) {
			for _, object := range objects {
				changed = append(changed, types.NamespacedName{
					Namespace: object.GetNamespace(),
					Name:      object.GetName(),
				})
			}
		}
	}
	i.shelves = shelves
	i.err = err
	return slices.Collect(maps.Values(i.topics)), changed
}

func sameError(a, b error) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && fmt.Sprint(a) == fmt.Sprint(b)
}

// publish makes an edit under the mutex, and then tells those whom it touches.
func (i *informer) publish(edit func() (touched []*topic, changed []types.NamespacedName)) {
	i.set.mutex.Lock()
	touched, changed := edit()
	woken := map[Subject]struct{}{}
	for _, t := range touched {
		if t != nil {
			t.version++
			for reader := range t.readers {
				woken[reader.Value()] = struct{}{}
			}
		}
	}
	followers := i.followers
	i.set.mutex.Unlock()

	if len(woken) > 0 && i.set.options.Wake != nil {
		i.set.options.Wake(slices.Collect(maps.Keys(woken)))
	}
	for _, follower := range followers {
		for _, key := range changed {
			follower(key.Namespace, key.Name)
		}
	}
}
