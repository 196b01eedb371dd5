package watchers_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

func TestNoCallComesSoonerThanRetryAfterSays(t *testing.T) {
	const asked = 100 * time.Second
	inSeconds := func() string { return fmt.Sprint(asked.Seconds()) }
	asDate := func() string { return time.Now().Add(asked + time.Second).UTC().Format(http.TimeFormat) }
	for name, c := range map[string]struct {
		which  func(*http.Request) bool
		code   int
		header func() string
	}{
		"a watch":   {isWatch, 429, inSeconds},
		"a list":    {func(r *http.Request) bool { return anyWidgets(r) && !isWatch(r) }, 429, inSeconds},
		"discovery": {func(r *http.Request) bool { return r.URL.Path == "/apis" }, 429, inSeconds},
		"a proxy":   {anyWidgets, 503, asDate},
	} {
		inScene(t, func(s *scene) {
			var refused atomic.Int32
			s.failWith(func(r *http.Request) (*http.Response, error) {
				if !c.which(r) {
					return nil, nil
				}
				refused.Add(1)
				response := reply(c.code, status(c.code, metav1.StatusReasonTooManyRequests))
				response.Header.Set("Retry-After", c.header())
				return response, nil
			})
			_, _ = s.load("reader", allWidgets)
			s.takeCalls()
			pass(asked - 5*time.Second)
			assert.EqualValues(s, 1, refused.Load(), name)
			assert.Empty(s, s.takeCalls(), name)
			require.ErrorContains(s, s.set.Health()[widgetKind.GroupKind()], "the test says", name)

			s.failWith(nil)
			pass(time.Minute)
			names, err := s.read("reader", allWidgets)
			require.NoError(s, err, name)
			assert.Equal(s, []string{"a/one"}, names, name)
		})
	}
}

func TestSubsetKeepsOnlyItsOwnObjects(t *testing.T) {
	inScene(t, func(s *scene) {
		const sick = `,"labels":{"state":"sick"}`
		query := watchers.Query{Kind: widgetKind, ClusterWide: true, Subset: "sick"}
		s.put("a", "two", sick)
		names, _ := s.load("reader", query)
		assert.Equal(s, []string{"a/two"}, names)

		s.put("a", "three", "")
		assert.Empty(s, s.takeWoken())

		s.put("a", "one", sick)
		s.put("a", "two", "")
		assert.Len(s, s.takeWoken(), 2)
		names, _ = s.read("reader", query)
		assert.Equal(s, []string{"a/one"}, names)
	})
}

func TestSubjectStartsOnlySoManyInformers(t *testing.T) {
	inScene(t, func(s *scene) {
		s.set.Follow(allWidgets, nil)
		query := func(i int) watchers.Query { return watchers.Query{Kind: widgetKind, Labels: fmt.Sprint("n=", i)} }
		reader := s.set.Reader(watchers.Subject{Name: "greedy"})
		receipt := reader.Record(func() {
			for i := range 2 * mostInformers {
				_, err := reader.List(query(i))
				assert.Equal(s, i >= mostInformers, errors.Is(err, watchers.ErrOverLimit), i)
			}
		})
		assert.True(s, receipt.Stale(), "another subject must not share what this one could not read")
		for _, allowed := range []watchers.Query{query(0), allWidgets} {
			_, err := reader.List(allowed)
			require.NotErrorIs(s, err, watchers.ErrOverLimit)
		}
		reader.Done()
		_, err := s.load("modest", query(mostInformers))
		require.NoError(s, err)
		assert.Equal(s, mostInformers+2, s.openWatches())
	})
}
