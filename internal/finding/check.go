package finding

import (
	"reflect"
	"runtime"
	"strings"
)

// Check is a function that is named for the fault that it finds. It returns nil if it has nothing to report.
type Check[T any] = func(T) *Finding

// endOfList is returned by NoFaultIf, and never leaves First.
var endOfList = &Finding{}

// By runs one check, and records its name on the finding.
func By[T any](check Check[T], subject T) *Finding {
	f := check(subject)
	if f == nil || f == endOfList {
		return f
	}
	name := nameOf(check)
	if name == "" {
		return f
	}
	// Other rows may share the finding.
	named := *f
	named.Check = name
	if f.Check != "" {
		named.Check += "/" + f.Check
	}
	return &named
}

// nameOf is empty for a function literal, such as the one that OnlyIf returns.
func nameOf(function any) string {
	fullName := runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
	name := fullName[strings.LastIndex(fullName, ".")+1:]
	if strings.Trim(strings.TrimPrefix(name, "func"), "0123456789") == "" {
		return ""
	}
	return name
}

// First runs a list of checks, and returns the first finding.
func First[T any](subject T, checks []Check[T]) *Finding {
	if f := run(subject, checks); f != endOfList {
		return f
	}
	return nil
}

func run[T any](subject T, checks []Check[T]) *Finding {
	for _, check := range checks {
		if f := By(check, subject); f != nil {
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

// Deepest runs a list of checks, and returns the first definite finding.
// With none, it returns the first fault, or else the first finding of any sort.
func Deepest[T any](subject T, checks []Check[T]) (vague *Finding) {
	for _, check := range checks {
		f := By(check, subject)
		if f.Definite() {
			return f
		}
		if vague == nil || (f != nil && f.Reason.IsFault() && !vague.Reason.IsFault()) {
			vague = f
		}
	}
	return vague
}
