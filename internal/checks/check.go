package checks

// A check is named for the fault that it finds, and returns nil if it has nothing to report.
type check[T any] = func(T) *Finding

// endOfList is returned by noFaultIf, and never leaves first.
var endOfList = &Finding{}

// first runs a list of checks, and returns the first finding.
func first[T any](subject T, checks []check[T]) *Finding {
	if f := run(subject, checks); f != endOfList {
		return f
	}
	return nil
}

func run[T any](subject T, checks []check[T]) *Finding {
	for _, check := range checks {
		if f := check(subject); f != nil {
			return f
		}
	}
	return nil
}

// onlyIf skips the checks unless they apply.
func onlyIf[T any](applies func(T) bool, checks ...check[T]) check[T] {
	return func(subject T) *Finding {
		if !applies(subject) {
			return nil
		}
		return run(subject, checks)
	}
}

// noFaultIf ends the whole list with no finding, for example because OLM's message is out of date.
func noFaultIf[T any](holds func(T) bool) check[T] {
	return onlyIf(holds, func(T) *Finding { return endOfList })
}
