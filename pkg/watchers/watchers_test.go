package watchers_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// scene is a Set and its server, on a fake clock.
type scene struct {
	*testing.T
	*server
	set *watchers.Set

	wokenMutex sync.Mutex
	woken      []string
}

const mostInformers = 3

var allWidgets = watchers.Query{Kind: widgetKind, ClusterWide: true}

func widgets(namespace, name string) watchers.Query {
	return watchers.Query{Kind: widgetKind, ClusterWide: true, Namespace: namespace, Name: name}
}

func inScene(t *testing.T, test func(*scene), required ...schema.GroupVersionKind) {
	synctest.Test(t, func(t *testing.T) {
		s := &scene{T: t, server: &server{}}
		s.put("a", "one", "")
		var err error
		s.set, err = watchers.New(t.Context(), s.config(), watchers.Options{
			Decode:        decodeMetadata,
			Required:      required,
			MostInformers: mostInformers,
			Wake: func(subjects []watchers.Subject) {
				s.wokenMutex.Lock()
				defer s.wokenMutex.Unlock()
				for _, subject := range subjects {
					s.woken = append(s.woken, subject.Name)
				}
			},
		})
		require.NoError(t, err)
		test(s)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// read makes one pass of a subject, and names the objects.
func (s *scene) read(subject string, query watchers.Query) (names []string, err error) {
	reader := s.set.Reader(watchers.Subject{Name: subject})
	defer reader.Done()
	objects, err := reader.List(query)
	for _, object := range objects {
		names = append(names, object.GetNamespace()+"/"+object.GetName())
	}
	return names, err
}

// load reads until the informer has started, and forgets who was woken by that.
func (s *scene) load(subject string, query watchers.Query) ([]string, error) {
	_, _ = s.read(subject, query)
	pass(3 * time.Second)
	s.takeWoken()
	return s.read(subject, query)
}

func (s *scene) takeWoken() []string {
	synctest.Wait()
	s.wokenMutex.Lock()
	defer s.wokenMutex.Unlock()
	woken := s.woken
	s.woken = nil
	return woken
}

func TestFirstReadIsLoadingAndItsReaderIsWoken(t *testing.T) {
	inScene(t, func(s *scene) {
		_, err := s.read("reader", allWidgets)
		require.ErrorIs(s, err, watchers.ErrLoading)
		assert.Equal(s, []string{"reader"}, s.takeWoken())
	})
}

func TestQueryPicksAndIsWokenByItsOwnObjects(t *testing.T) {
	inScene(t, func(s *scene) {
		s.put("a", "two", "")
		s.put("b", "one", "")
		for subject, c := range map[string]struct {
			query watchers.Query
			want  []string
		}{
			"all":       {allWidgets, []string{"a/one", "a/two", "b/one"}},
			"namespace": {widgets("a", ""), []string{"a/one", "a/two"}},
			"name":      {widgets("", "one"), []string{"a/one", "b/one"}},
			"both":      {widgets("a", "one"), []string{"a/one"}},
			"absent":    {widgets("c", "one"), nil},
		} {
			names, err := s.load(subject, c.query)
			require.NoError(s, err)
			assert.Equal(s, c.want, names, subject)
		}
		s.put("a", "two", `,"uid":"new"`)
		assert.ElementsMatch(s, []string{"all", "namespace"}, s.takeWoken())
		s.put("c", "one", "")
		assert.ElementsMatch(s, []string{"all", "name", "absent"}, s.takeWoken())
		s.put("a", "one", "")
		assert.Empty(s, s.takeWoken(), "nothing that is kept has changed")
	})
}

func TestWatchEndsAfterItsLastReaderUnlessFollowed(t *testing.T) {
	inScene(t, func(s *scene) {
		_, _ = s.load("reader", allWidgets)
		pass(time.Hour)
		assert.Equal(s, 1, s.openWatches())
		s.set.Reader(watchers.Subject{Name: "reader"}).Done()
		pass(11 * time.Second)
		assert.Zero(s, s.openWatches())

		changed := make(chan string, 10)
		s.set.Follow(allWidgets, func(namespace, name string) { changed <- namespace + "/" + name })
		pass(time.Hour)
		s.put("b", "two", "")
		assert.Equal(s, []string{"a/one", "b/two"}, []string{<-changed, <-changed})
	})
}

func TestReceiptLapsesWithAChangeAndPassesOnItsReads(t *testing.T) {
	inScene(t, func(s *scene) {
		_, _ = s.load("first", widgets("a", ""))
		first := s.set.Reader(watchers.Subject{Name: "first"})
		second := s.set.Reader(watchers.Subject{Name: "second"})
		receipt := first.Record(func() { _, _ = first.List(widgets("a", "")) })
		first.Done()
		s.put("b", "elsewhere", "")
		synctest.Wait()
		require.True(s, second.Reuse(receipt))
		second.Done()
		s.put("a", "two", "")
		assert.ElementsMatch(s, []string{"first", "second"}, s.takeWoken())
		assert.False(s, second.Reuse(receipt))
	})
}

func TestObjectThatCannotBeDecodedIsNotTakenForAbsent(t *testing.T) {
	inScene(t, func(s *scene) {
		s.put("a", "bad", `,"labels":3`)
		names, err := s.load("reader", allWidgets)
		require.ErrorContains(s, err, "bad: ")
		assert.Equal(s, []string{"a/one"}, names)
	})
}

func TestListsCarryTheLimitAndTheResourceVersion(t *testing.T) {
	inScene(t, func(s *scene) {
		s.put("a", "two", "")
		s.pageSize = 1
		names, err := s.load("reader", allWidgets)
		require.NoError(s, err)
		assert.Len(s, names, 2)
		assert.Subset(s, s.takeCalls(), []string{
			widgetsPath + "?limit=500&resourceVersion=0",
			widgetsPath + "?continue=1&limit=500",
		})

		pass(time.Hour)
		assert.Empty(s, s.takeCalls(), "a watch that the server ends in time is resumed")
		s.failWith(refuse(isWatch, http.StatusGone, metav1.StatusReasonExpired))
		pass(time.Second)
		assert.Contains(s, s.takeCalls(), widgetsPath+"?limit=500&resourceVersion=2")
	})
}

func TestKindThatArrivesAndLeaves(t *testing.T) {
	inScene(t, func(s *scene) {
		s.unserved = true
		_, err := s.load("reader", allWidgets)
		require.Equal(s, watchers.ErrNotServed, err)
		s.change(func() { s.unserved = false })
		pass(6 * time.Second)
		assert.Equal(s, []string{"reader"}, s.takeWoken())

		// OLM's view role is deleted with its CRD, so the list is forbidden and only discovery shows why.
		s.change(func() {
			s.unserved = true
			s.fault = refuse(anyWidgets, http.StatusForbidden, metav1.StatusReasonForbidden)
		})
		pass(time.Minute)
		names, err := s.read("reader", allWidgets)
		assert.Equal(s, watchers.ErrNotServed, err)
		assert.Empty(s, names)
		assert.Empty(s, s.set.Health())
	})
}

func TestKindThatWasAlwaysForbiddenIsNoOutage(t *testing.T) {
	inScene(t, func(s *scene) {
		s.failWith(refuse(anyWidgets, http.StatusForbidden, metav1.StatusReasonForbidden))
		_, err := s.load("reader", allWidgets)
		assert.True(s, apierrors.IsForbidden(err))
		assert.NotErrorAs(s, err, new(*watchers.Outage))
		pass(watchers.StaleAfter)
		assert.Error(s, s.set.Health()[widgetKind.GroupKind()])
	})
}

func TestCallsDoNotGrowWithTheKindsThatAreNotServed(t *testing.T) {
	inScene(t, func(s *scene) {
		for i := range 500 {
			for _, kind := range []schema.GroupVersionKind{
				{Group: fmt.Sprint("group", i), Version: "v1", Kind: "Widget"},
				{Version: fmt.Sprint("v", i+2), Kind: "Widget"},
				widgetKind.GroupVersion().WithKind(fmt.Sprint("Kind", i)),
			} {
				_, _ = s.read(kind.String(), watchers.Query{Kind: kind})
			}
		}
		pass(time.Minute)
		assert.LessOrEqual(s, len(s.takeCalls()), 62, "one list of the groups, and one of example.com, each 2 s")
	})
}

func TestForbiddenRetriesAreLimitedTogether(t *testing.T) {
	inScene(t, func(s *scene) {
		s.failWith(refuse(func(r *http.Request) bool { return r.URL.Query().Has("labelSelector") },
			http.StatusForbidden, metav1.StatusReasonForbidden))
		for i := range 500 {
			_, _ = s.read(fmt.Sprint(i), watchers.Query{Kind: widgetKind, Labels: fmt.Sprint("n=", i)})
		}
		pass(time.Minute)
		s.takeCalls()
		pass(time.Minute)
		assert.Less(s, len(s.takeCalls()), 200)
	})
}

func TestServes(t *testing.T) {
	inScene(t, func(s *scene) {
		reader := s.set.Reader(watchers.Subject{})
		for kind, want := range map[schema.GroupVersionKind]error{
			widgetKind: nil,
			widgetKind.GroupVersion().WithKind("Gadget"):      watchers.ErrNotServed,
			{Group: "../secrets", Version: "v1", Kind: "Key"}: watchers.ErrNotServed,
		} {
			require.ErrorIs(s, reader.Serves(kind), watchers.ErrLoading)
			synctest.Wait()
			assert.Equal(s, want, reader.Serves(kind))
		}
		assert.ElementsMatch(s, []string{"/apis", "/apis/example.com/v1"}, s.takeCalls())
	})
}
