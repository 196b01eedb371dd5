package finding

import "cmp"

// Check is named for the fault that it finds, and returns nil if it has nothing to report.
type Check[T any] = func(T) *Finding

// endOfList is returned by noFaultIf, and never leaves first.
var endOfList = &Finding{}

// First runs a list of checks, and returns the first finding.
func First[T any](subject T, checks []Check[T]) *Finding {
	if f := run(subject, checks); f != endOfList {
		return f
	}
	return nil
}

func run[T any](subject T, checks []Check[T]) *Finding {
	for _, check := range checks {
		if f := check(subject); f != nil {
			return f
		}
	}
	return nil
}

// OnlyIf skips the checks unless they apply.
func OnlyIf[T any](applies func(T) bool, checks ...Check[T]) Check[T] {
	return func(subject T) *Finding {
		if !applies(subject) {
			return nil
		}
		return run(subject, checks)
	}
}

// NoFaultIf ends the whole list with no finding, for example because OLM's message is out of date.
func NoFaultIf[T any](holds func(T) bool) Check[T] {
	return OnlyIf(holds, func(T) *Finding { return endOfList })
}

// Deepest runs a list of checks, and returns the first definite finding, or else the first of any sort.
func Deepest[T any](subject T, checks []Check[T]) (vague *Finding) {
	for _, check := range checks {
		f := check(subject)
		if f.Definite() {
			return f
		}
		vague = cmp.Or(vague, f)
	}
	return vague
}
