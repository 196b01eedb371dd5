// Package when compares times, where the zero time means "not known".
package when

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Latest returns the latest of the times.
func Latest(times ...time.Time) (result time.Time) {
	for _, t := range times {
		if t.After(result) {
			result = t
		}
	}
	return result
}

// Earliest returns the earliest of the times that are known.
func Earliest(times ...time.Time) (result time.Time) {
	for _, t := range times {
		if !t.IsZero() && (result.IsZero() || t.Before(result)) {
			result = t
		}
	}
	return result
}

// FirstKnown returns the first of the times that is known.
func FirstKnown(times ...time.Time) time.Time {
	for _, t := range times {
		if !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}

// Of returns zero for a time that is not set.
func Of(t *metav1.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.Time
}
