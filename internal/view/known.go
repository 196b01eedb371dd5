package view

// Known keeps "not seen" apart from "not there". The zero value is unseen. An absent object is a nil that was seen.
type Known[T any] struct {
	value T
	seen  bool
	gap   *Gap
}

// Know takes the result of a look-up.
func Know[T any](value T, gap *Gap) Known[T] { return Known[T]{value, gap == nil, gap} }

// Get returns the value, and whether all of it was seen.
func (k Known[T]) Get() (value T, seen bool) { return k.value, k.seen }

// SoFar returns what was seen. There may be more, so it can prove that something exists, and never that nothing does.
func (k Known[T]) SoFar() T { return k.value }

// Gap is what has hidden a part of the value, or nil.
func (k Known[T]) Gap() *Gap { return k.gap }

// Unseen says why the value is not known, or returns nothing if it is.
func (k Known[T]) Unseen() string {
	switch {
	case k.seen:
		return ""
	case k.gap == nil:
		return "an object was not read"
	default:
		return k.gap.String()
	}
}
