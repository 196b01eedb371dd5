package testbed

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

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
}

// NewProxy listens on loopback, and passes calls on with the given credentials.
func NewProxy(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval, forward.ErrorLog = -1, log.New(io.Discard, "", 0)
	if forward.Transport, err = rest.TransportFor(upstream); err != nil {
		return nil, err
	}
	p := &Proxy{}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := p.note(r); status != 0 {
			http.Error(w, "refused by the test's proxy", status)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	p.server.Config.ErrorLog = forward.ErrorLog
	p.server.Start()
	p.Config = &rest.Config{Host: p.server.URL}
	return p, nil
}

func (p *Proxy) note(r *http.Request) (refusal int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if r.URL.Query().Get("watch") == "" && !strings.Contains(r.URL.Path, "/leases") {
		p.calls = append(p.calls, r.Method+" "+r.URL.RequestURI())
	}
	if p.refuse == nil {
		return 0
	}
	return p.refuse(r)
}

// Refuse answers each call with the status that refuse returns, unless that is 0.
func (p *Proxy) Refuse(refuse func(*http.Request) int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refuse = refuse
}

// Calls lists those so far, but for watches and the lease.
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
	p.server.CloseClientConnections()
	p.server.Close()
}
