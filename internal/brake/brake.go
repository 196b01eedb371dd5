// Package brake slows a group of workers down while their calls fail. A back-off
// for each item is not enough: a thousand items still make thousands of calls.
package brake

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
)

const (
	failuresPerSecond = 10
	failuresBurst     = 20
)

// Brake is shared by the workers of one queue. Calls that succeed are never slowed.
type Brake struct {
	failures *rate.Limiter
	logging  rate.Sometimes
}

// New returns a Brake.
func New() *Brake {
	return &Brake{
		failures: rate.NewLimiter(failuresPerSecond, failuresBurst),
		logging:  rate.Sometimes{Interval: time.Minute},
	}
}

// Failed logs one error a minute to the logger of ctx, and waits until the worker may make its next call.
func (b *Brake) Failed(ctx context.Context, err error, message string, keysAndValues ...any) {
	if ctx.Err() != nil {
		return
	}
	b.logging.Do(func() { logr.FromContextOrDiscard(ctx).Error(err, message, keysAndValues...) })
	_ = b.failures.Wait(ctx) // It fails only if ctx ends, and then the worker stops.
}
