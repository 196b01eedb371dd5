package writer

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
)

const (
	firstYield   = time.Minute
	longestYield = 24 * time.Hour
	yieldGrowth  = 4
)

// rivalry notices that another manager writes the same request. This one then yields, for longer
// each time. It still writes when its own verdict changes, because the other may be gone by then.
type rivalry struct {
	seen bool
	// stored is our eight types as last seen, and sent is our last write.
	stored, sent []metav1.Condition
	// overruled is the verdict that the other manager replaced.
	overruled []metav1.Condition
	yield     time.Duration
	until     time.Time
}

// observe reports whether another manager has just written something other than want.
func (r *rivalry) observe(stored, want []metav1.Condition, now time.Time) bool {
	replaced := r.seen && len(stored) > 0 && !diagnose.SameConditions(stored, r.stored) && !diagnose.SameConditions(stored, r.sent) && !diagnose.SameConditions(stored, want)
	r.seen, r.stored = true, stored
	if replaced {
		r.yield = min(max(yieldGrowth*r.yield, firstYield), longestYield)
		r.overruled, r.until = want, now.Add(r.yield)
	}
	return replaced
}

// yieldsUntil returns the time before which want must not be written, or zero.
func (r *rivalry) yieldsUntil(want []metav1.Condition) time.Time {
	if len(r.stored) == 0 || !diagnose.SameConditions(want, r.overruled) {
		return time.Time{}
	}
	return r.until
}

func (r *rivalry) sending(want []metav1.Condition) { r.sent, r.overruled = want, nil }
