package watchers

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
)

// longestRetryAfter keeps one wrong answer from stopping a watch for hours.
const longestRetryAfter = 10 * time.Minute

// patientTransport repeats a refusal by itself for as long as its Retry-After says.
// So no retry reaches the server sooner, whether it is ours, the reflector's or that of discovery.
type patientTransport struct {
	next     http.RoundTripper
	refusals *cache.Expiring
}

type refusal struct {
	response http.Response
	body     []byte
}

func honourRetryAfter(next http.RoundTripper) http.RoundTripper {
	return patientTransport{next, cache.NewExpiring()}
}

func (t patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A list and its watch share a key, because a watch that fails is tried again with a list.
	query := request.URL.Query()
	key := [3]string{request.URL.Path, query.Get("labelSelector"), query.Get("fieldSelector")}
	if earlier, refused := t.refusals.Get(key); refused {
		return earlier.(refusal).repeat(), nil
	}
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusBadRequest || retryAfter(response) <= 0 {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	const longestBody = 16 << 10
	body, err := io.ReadAll(io.LimitReader(response.Body, longestBody))
	if err != nil {
		return nil, err
	}
	latest := refusal{*response, body}
	t.refusals.Set(key, latest, min(retryAfter(response), longestRetryAfter))
	return latest.repeat(), nil
}

func (r refusal) repeat() *http.Response {
	r.response.Body = io.NopCloser(bytes.NewReader(r.body))
	return &r.response
}

// retryAfter reads the seconds that Kubernetes sends, or the date that a proxy may.
func retryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(header, 10, 32) // It gives 0 if there is no number.
	return time.Duration(seconds) * time.Second
}
