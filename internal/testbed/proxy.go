package testbed

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Proxy stands between a client and the API server, to count its calls and to fail them.
type Proxy struct {
	// Config reaches the API server through the proxy.
	Config *rest.Config
	server *httptest.Server

	mutex  sync.Mutex
	calls  []string
	refuse func(*http.Request) int
	// delay slows each call, and trips is the longest chain of calls of which each began after the one
	// before had ended.
	delay time.Duration
	trips int
	// log is the answer to every call for a pod's log, if it is set. The test's API server has no kubelet.
	log string
	// skew is how far the API server's clock seems to be ahead.
	skew time.Duration
	// watches holds the open ones, each with the function that ends it.
	watches map[*http.Request]context.CancelFunc
}

// Hang is a status for Refuse that leaves the call without an answer.
const Hang = -1

// NewProxy listens on loopback, and passes calls on with the given credentials.
func NewProxy(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval = -1
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(upstream)
	if err != nil {
		return nil, err
	}
	p := &Proxy{watches: map[*http.Request]context.CancelFunc{}}
	forward.ModifyResponse = p.redate
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, end := context.WithCancel(r.Context())
		defer end()
		defer p.forget(r)
		status := p.note(r, end)
		switch status {
		case 0:
			p.pass(w, r.WithContext(ctx), forward)
		case Hang:
			// The server notices that a client has left only once the body is read.
			_, _ = io.Copy(io.Discard, r.Body)
			<-ctx.Done()
		default:
			http.Error(w, "refused by the test's proxy", status)
		}
	}))
	p.server.Config.ErrorLog = forward.ErrorLog
	p.server.Start()
	p.Config = &rest.Config{Host: p.server.URL}
	return p, nil
}

func (p *Proxy) note(r *http.Request, end context.CancelFunc) (refusal int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if r.URL.Query().Has("watch") {
		p.watches[r] = end
	} else if !strings.Contains(r.URL.Path, "/leases") {
		p.calls = append(p.calls, r.Method+" "+r.URL.RequestURI())
	}
	if p.refuse == nil {
		return 0
	}
	return p.refuse(r)
}

func (p *Proxy) pass(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
	p.mutex.Lock()
	delay := p.delay
	trip := p.trips + 1
	log := p.log
	p.mutex.Unlock()
	time.Sleep(delay)
	p.mutex.Lock()
	p.trips = max(p.trips, trip)
	p.mutex.Unlock()
	if log != "" && strings.HasSuffix(r.URL.Path, "/log") {
		_, _ = io.WriteString(w, log) // The client may have left.
		return
	}
	upstream.ServeHTTP(w, r)
}

// Delay slows every call, as a distant server does.
func (p *Proxy) Delay(delay time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.delay = delay
}

// Skew makes the API server's clock seem ahead by that much.
func (p *Proxy) Skew(skew time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.skew = skew
}

func (p *Proxy) redate(response *http.Response) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	response.Header.Set("Date", time.Now().Add(p.skew).UTC().Format(http.TimeFormat))
	return nil
}

// RoundTrips is how many delays the calls so far have waited for, one after the other.
func (p *Proxy) RoundTrips() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.trips
}

// ServeLog stands in for the kubelets.
func (p *Proxy) ServeLog(log string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.log = log
}

func (p *Proxy) forget(r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.watches, r)
}

// Watches lists the paths of the watches that are open.
func (p *Proxy) Watches() (paths []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for r := range p.watches {
		paths = append(paths, r.URL.Path)
	}
	return paths
}

// EndWatches cuts the open watches, so that their clients must call again.
func (p *Proxy) EndWatches() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, end := range p.watches {
		end()
	}
}

// Refuse answers each call with the status that refuse returns, unless that is 0.
func (p *Proxy) Refuse(refuse func(*http.Request) int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refuse = refuse
}

// Calls lists those so far, except watches and the lease.
func (p *Proxy) Calls() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.calls)
}

// Writes lists the Calls that are not reads.
func (p *Proxy) Writes() []string {
	return slices.DeleteFunc(p.Calls(), func(call string) bool { return strings.HasPrefix(call, http.MethodGet) })
}

// Close ends all calls.
func (p *Proxy) Close() {
	_ = p.server.Listener.Close() // First, or a client could open a new watch that the server would wait for.
	p.server.CloseClientConnections()
	p.server.Close()
}
