package live

import (
	"net/http"
	"sync/atomic"
	"time"
)

// Clock tells the API server's time, because the dates of objects are compared with it.
// It learns that from the Date header of each answer, and is this machine's clock until then.
type Clock struct{ offset atomic.Int64 }

// Now is the time at the API server.
func (c *Clock) Now() time.Time { return c.At(time.Now()) }

// At converts a time of this machine. Zero stays zero.
func (c *Clock) At(local time.Time) time.Time {
	if local.IsZero() {
		return local
	}
	return local.Add(time.Duration(c.offset.Load()))
}

// Until is how long it takes until the API server's clock shows that time.
func (c *Clock) Until(moment time.Time) time.Duration { return moment.Sub(c.Now()) }

// observe moves the clock only if a date contradicts it, so that it does not jump with each answer.
func (c *Clock) observe(date, asked, answered time.Time) {
	// The header has whole seconds, and a proxy may keep it for one more.
	const margin = 2 * time.Second
	if date.Before(c.At(asked).Add(-margin)) || date.After(c.At(answered).Add(margin)) {
		c.offset.Store(int64(date.Add(time.Second / 2).Sub(answered)))
	}
}

func (c *Clock) learningFrom(next http.RoundTripper) http.RoundTripper { return dateReader{next, c} }

type dateReader struct {
	next  http.RoundTripper
	clock *Clock
}

func (d dateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	asked := time.Now()
	response, err := d.next.RoundTrip(request)
	// An error may come from a proxy, which has a clock of its own.
	if err == nil && response.StatusCode == http.StatusOK {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			d.clock.observe(date, asked, time.Now())
		}
	}
	return response, err
}

// WrappedRoundTripper lets client-go close idle connections.
func (d dateReader) WrappedRoundTripper() http.RoundTripper { return d.next }
