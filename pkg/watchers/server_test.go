package watchers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

var widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

const widgetsPath = "/apis/example.com/v1/widgets"

// server is an API server in memory that serves Widgets. It uses no socket, so tests can run it on a fake clock.
type server struct {
	mutex   sync.Mutex
	widgets []string
	version int
	// pageSize, if set, splits a list that has a limit.
	pageSize int
	unserved bool
	fault    func(*http.Request) (*http.Response, error)
	watches  []openWatch
	calls    []*http.Request
}

type openWatch struct {
	ctx    context.Context
	end    context.CancelFunc
	events chan string
}

func (s *server) config() *rest.Config { return &rest.Config{Host: "http://127.0.0.1", Transport: s} }

// decodeMetadata takes a subset for words that the object must hold.
func decodeMetadata(_ schema.GroupVersionKind, subset string, raw []byte) (metav1.Object, error) {
	if !strings.Contains(string(raw), subset) {
		return nil, nil
	}
	object := &metav1.PartialObjectMetadata{}
	err := json.Unmarshal(raw, object)
	object.ResourceVersion = ""
	return object, err
}

// put adds a Widget, or replaces the one of that name. More holds further fields of its metadata.
func (s *server) put(namespace, name, more string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.version++
	start := fmt.Sprintf(`{"metadata":{"namespace":%q,"name":%q`, namespace, name)
	widget := fmt.Sprintf(`%s,"resourceVersion":"%d"%s}}`, start, s.version, more)
	s.widgets = append(slices.DeleteFunc(s.widgets, func(w string) bool { return strings.HasPrefix(w, start) }), widget)
	for _, watch := range s.watches {
		if watch.ctx.Err() == nil {
			watch.events <- `{"type":"MODIFIED","object":` + widget + `}`
		}
	}
}

// change edits the server and ends its watches, as a restart does.
func (s *server) change(edit func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit()
	for _, watch := range s.watches {
		watch.end()
	}
	s.watches = nil
}

func (s *server) failWith(fault func(*http.Request) (*http.Response, error)) {
	s.change(func() { s.fault = fault })
}

func (s *server) openWatches() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.watches), func(w openWatch) bool { return w.ctx.Err() != nil }))
}

// takeCalls returns the calls since the last take, watches aside.
func (s *server) takeCalls() (calls []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, call := range s.calls {
		if !isWatch(call) {
			calls = append(calls, call.URL.RequestURI())
		}
	}
	s.calls = nil
	return calls
}

func isWatch(r *http.Request) bool { return r.URL.Query().Has("watch") }

func reply(code int, body string) *http.Response {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	recorder.WriteHeader(code)
	_, _ = recorder.WriteString(body)
	return recorder.Result()
}

func status(code int, reason metav1.StatusReason) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"reason":%q,"message":"the `+
		`test says %[2]s"}`, code, reason)
}

// stream is a response that stays open until ctx ends.
func stream(ctx context.Context, events <-chan string) *http.Response {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = writer.Close() })
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case event := <-events:
				_, _ = io.WriteString(writer, event)
			}
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: reader}
}

func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mutex.Lock()
	s.calls = append(s.calls, r)
	fault := s.fault
	s.mutex.Unlock()
	if fault != nil {
		if response, err := fault(r); response != nil || err != nil {
			return response, err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case r.URL.Path == "/apis":
		return reply(http.StatusOK,
			`{"apiVersion":"v1","kind":"APIGroupList","groups":[{"name":"example.com",`+
				`"versions":[{"groupVersion":"example.com/v1"}]}]}`), nil
	case s.unserved:
		return reply(http.StatusNotFound, status(http.StatusNotFound, metav1.StatusReasonNotFound)), nil
	case r.URL.Path != widgetsPath:
		return reply(http.StatusOK,
			`{"apiVersion":"v1","kind":"APIResourceList","resources":[{"name":"widgets","kind":"Widget",`+
				`"namespaced":true}]}`), nil
	case isWatch(r):
		seconds, _ := strconv.Atoi(r.URL.Query().Get("timeoutSeconds"))
		ctx, end := context.WithTimeout(r.Context(), time.Duration(seconds)*time.Second)
		events := make(chan string, 100)
		s.watches = append(s.watches, openWatch{ctx, end, events})
		return stream(ctx, events), nil
	default:
		return reply(http.StatusOK, s.page(r)), nil
	}
}

func (s *server) page(r *http.Request) string {
	from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	to := len(s.widgets)
	next := ""
	if s.pageSize > 0 && r.URL.Query().Has("limit") && from+s.pageSize < to {
		to = from + s.pageSize
		next = strconv.Itoa(to)
	}
	return fmt.Sprintf(`{"items":[%s],"metadata":{"resourceVersion":"%d","continue":%q}}`,
		strings.Join(s.widgets[from:to], ","), s.version, next)
}
