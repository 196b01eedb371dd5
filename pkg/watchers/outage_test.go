package watchers_test

import (
	"context"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

type fault = func(*http.Request) (*http.Response, error)

func anyCall(*http.Request) bool { return true }

func anyWidgets(r *http.Request) bool { return r.URL.Path == widgetsPath }

func refuse(which func(*http.Request) bool, code int, reason metav1.StatusReason) fault {
	return func(r *http.Request) (*http.Response, error) {
		if !which(r) {
			return nil, nil
		}
		return reply(code, status(code, reason)), nil
	}
}

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, context.Cause(r.Context())
}

// openWith accepts each call, and then sends only that.
func openWith(events ...string) fault {
	return func(r *http.Request) (*http.Response, error) {
		queued := make(chan string, len(events))
		for _, event := range events {
			queued <- event
		}
		return stream(r.Context(), queued), nil
	}
}

func TestOutageKeepsTheObjectsAndTheErrorsOwnWords(t *testing.T) {
	for name, c := range map[string]struct {
		fault fault
		words string
	}{
		"401": {refuse(anyCall, 401, metav1.StatusReasonUnauthorized), "the test says Unauthorized"},
		"403": {refuse(anyWidgets, 403, metav1.StatusReasonForbidden), "the test says Forbidden"},
		"429": {
			refuse(anyCall, 429, metav1.StatusReasonTooManyRequests),
			"the test says TooManyRequests",
		},
		"429 for watches alone": {
			refuse(isWatch, 429, metav1.StatusReasonTooManyRequests),
			"the test says TooManyRequests",
		},
		"500": {
			refuse(anyCall, 500, metav1.StatusReasonInternalError),
			"the test says InternalError",
		},
		"503": {
			refuse(anyCall, 503, metav1.StatusReasonServiceUnavailable),
			"the test says ServiceUnavailable",
		},
		"connection refused": {
			func(*http.Request) (*http.Response, error) { return nil, syscall.ECONNREFUSED },
			"connection refused",
		},
		"no answer":        {hang, "does not answer"},
		"silent once open": {openWith(), "does not answer"},
		"200 with no list": {refuse(anyWidgets, 200, ""), "has no items"},
	} {
		t.Run(name, func(t *testing.T) {
			inScene(t, func(s *scene) {
				_, _ = s.load("reader", allWidgets)
				s.failWith(c.fault)
				pass(3 * time.Minute)
				s.put("a", "two", "")
				names, err := s.read("reader", allWidgets)
				require.ErrorAs(s, err, new(*watchers.Outage))
				require.ErrorContains(s, err, c.words)
				assert.Equal(s, []string{"a/one"}, names)
				require.ErrorContains(s, s.set.Health()[widgetKind.GroupKind()], c.words)
				assert.Equal(s, []string{"reader"}, s.takeWoken(), "once, not at each retry")

				s.failWith(nil)
				pass(3 * time.Minute)
				names, err = s.read("reader", allWidgets)
				require.NoError(s, err)
				assert.Equal(s, []string{"a/one", "a/two"}, names)
				assert.NoError(s, s.set.Health()[widgetKind.GroupKind()])
			})
		})
	}
}

func TestReadersLearnOfAnOutageAfterTwoSecondsAndHealthAfterThirty(t *testing.T) {
	inScene(t, func(s *scene) {
		_, _ = s.load("reader", allWidgets)
		s.failWith(refuse(anyCall, 500, metav1.StatusReasonInternalError))
		pass(100 * time.Millisecond)
		s.failWith(nil)
		pass(2 * time.Minute)
		assert.Empty(s, s.takeWoken(), "a single failed call")

		began := time.Now()
		s.failWith(refuse(anyCall, 500, metav1.StatusReasonInternalError))
		pass(2 * time.Second)
		_, err := s.read("reader", allWidgets)
		var outage *watchers.Outage
		require.ErrorAs(s, err, &outage)
		assert.Equal(s, began, outage.Since)
		pass(27 * time.Second)
		require.NoError(s, s.set.Health()[widgetKind.GroupKind()])
		pass(time.Second)
		assert.Error(s, s.set.Health()[widgetKind.GroupKind()])
	})
}

func TestListsThatWorkKeepObjectsCurrentWhileTheWatchIsReportedDown(t *testing.T) {
	for name, failure := range map[string]fault{
		"500": refuse(anyCall, 500, metav1.StatusReasonInternalError),
		"429 inside the stream": openWith(`{"type":"ERROR","object":` +
			status(429, metav1.StatusReasonTooManyRequests) + `}`),
	} {
		inScene(t, func(s *scene) {
			s.failWith(func(r *http.Request) (*http.Response, error) {
				if !isWatch(r) {
					return nil, nil
				}
				return failure(r)
			})
			_, _ = s.load("reader", allWidgets)
			pass(2 * time.Minute)
			s.takeCalls()
			s.put("a", "two", "")
			pass(time.Minute)
			names, _ := s.read("reader", allWidgets)
			assert.Len(s, names, 2, name)
			assert.LessOrEqual(s, len(s.takeCalls()), 2, name)
			assert.Error(s, s.set.Health()[widgetKind.GroupKind()], name)
		})
	}
}

func TestFirstListThatFailsIsAnOutageEvenIfFollowed(t *testing.T) {
	inScene(t, func(s *scene) {
		s.failWith(refuse(anyWidgets, 500, metav1.StatusReasonInternalError))
		s.set.Follow(allWidgets, nil)
		_, err := s.load("reader", allWidgets)
		require.ErrorAs(s, err, new(*watchers.Outage))
		assert.EqualError(s, err, "the test says InternalError")
	})
}

func TestRequiredKindThatIsRemovedIsAnOutage(t *testing.T) {
	inScene(t, func(s *scene) {
		_, _ = s.load("reader", allWidgets)
		s.change(func() { s.unserved = true })
		pass(watchers.StaleAfter)
		_, err := s.read("reader", allWidgets)
		require.ErrorAs(s, err, new(*watchers.Outage))
		assert.ErrorIs(s, s.set.Health()[widgetKind.GroupKind()], watchers.ErrNotServed)
	}, widgetKind)
}

func TestUnwatchableKindKeepsItsLastList(t *testing.T) {
	for _, code := range []int{403, 404, 503} {
		inScene(t, func(s *scene) {
			query := watchers.Query{Kind: widgetKind, Unwatchable: true}
			_, _ = s.load("reader", query)
			s.failWith(refuse(anyWidgets, code, ""))
			pass(3 * time.Minute)
			names, err := s.read("reader", query)
			require.ErrorAs(s, err, new(*watchers.Outage), code)
			assert.Equal(s, []string{"a/one"}, names, code)

			s.failWith(nil)
			pass(time.Minute)
			_, err = s.read("reader", query)
			require.NoError(s, err, code)
			assert.Zero(s, s.openWatches())
		})
	}
}
