package writer

import (
	"time"

	"github.com/opreqstatus/opreq-status/pkg/conditions"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
)

const (
	firstYield   = time.Minute
	longestYield = 24 * time.Hour
	yieldGrowth  = 4
	forgetAfter  = time.Hour
)

// rivalry notices that another manager writes the same request. This one then yields, for longer
// each time. It still writes when its own verdict changes, because the other may be gone by then.
type rivalry struct {
	seen bool
	// stored is our eight types as last seen, and sent is our last write.
	stored, sent []metav1.Condition
	// replaced is what our last write replaced, and replacedOwn is set if we had written that too.
	replaced    []metav1.Condition
	replacedOwn bool
	// odlms is the digest of ODLM's conditions as last seen.
	odlms uint64
	// overruled is the verdict that the other manager replaced.
	overruled []metav1.Condition
	yield     time.Duration
	until     time.Time
}

// observe reports whether another manager has just written something other than want.
func (r *rivalry) observe(status conditions.Stored, want []metav1.Condition, now time.Time) bool {
	stored := status.Ours()
	_, odlms := status.Others()
	// Older ODLM patches with no check for conflicts, and so puts back what it read before our last write.
	restored := diagnose.SameConditions(stored, r.replaced) && (r.replacedOwn || odlms != r.odlms)
	byRival := r.seen && len(stored) > 0 && !restored &&
		!diagnose.SameConditions(stored, r.stored) && !diagnose.SameConditions(stored, r.sent) &&
		!diagnose.SameConditions(stored, want)
	r.seen = true
	r.stored = stored
	r.odlms = odlms
	if !byRival {
		return false
	}
	// A rival that is still there answers within its own yield, which is about as long as ours.
	if now.Sub(r.until) > forgetAfter+yieldGrowth*r.yield {
		r.yield = 0
	}
	r.yield = min(max(yieldGrowth*r.yield, firstYield), longestYield)
	r.overruled = want
	r.until = now.Add(r.yield)
	return true
}

// yieldsUntil returns the time before which want must not be written, or zero.
func (r *rivalry) yieldsUntil(want []metav1.Condition) time.Time {
	if len(r.stored) == 0 || !diagnose.SameConditions(want, r.overruled) {
		return time.Time{}
	}
	return r.until
}

func (r *rivalry) sending(want []metav1.Condition) {
	r.replaced = r.stored
	r.replacedOwn = diagnose.SameConditions(r.stored, r.sent)
	r.sent = want
	r.overruled = nil
}
