package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// readiness says whether the manager can do its job. A kind that is forbidden
// does not make it unready, but for the subjects themselves: rows say what is missing.
type readiness struct {
	cluster     *live.Cluster
	kinds       []schema.GroupVersionKind
	subjectKind schema.GroupVersionKind
	namespaces  []string
	mutex       sync.Mutex
}

func (r *readiness) check(*http.Request) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	self := watchers.Subject{Kind: "readiness"}
	pass := r.cluster.Pass(self)
	defer func() {
		pass.Done()
		r.cluster.Pass(self).Done()
	}()

	var missing []string
	var loading error
	hint, readable := "", false
	for _, kind := range r.kinds {
		for _, namespace := range r.namespaces {
			switch err := pass.State(kind, namespace); {
			case errors.Is(err, watchers.ErrNotServed):
				missing = append(missing, view.Resource(kind.GroupKind())+" ("+kind.Kind+")")
				if kind == view.SubscriptionKind {
					hint = "; if ODLM runs without OLM here, set --olm=false"
				}
			case errors.Is(err, watchers.ErrLoading):
				loading = err
			case kind == r.subjectKind && !apierrors.IsForbidden(err):
				readable = true
			}
		}
	}
	switch {
	case loading != nil:
		return loading
	case len(missing) > 0:
		return fmt.Errorf("waiting for the missing CRD of %s%s", strings.Join(slices.Compact(missing), ", "), hint)
	case !readable:
		return fmt.Errorf("permission to list and watch %s is missing; with Roles alone, set --namespaces", view.Resource(r.subjectKind.GroupKind()))
	default:
		return nil
	}
}

// logUntilReady exists because the probe's answer withholds the reason.
func (r *readiness) logUntilReady(ctx context.Context) {
	logger, logged := logr.FromContextOrDiscard(ctx), ""
	for ticks := time.Tick(100 * time.Millisecond); ; {
		switch err := r.check(nil); {
		case err == nil:
			logger.Info("Ready")
			return
		case !errors.Is(err, watchers.ErrLoading) && err.Error() != logged:
			logged = err.Error()
			logger.Error(err, "Not ready")
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
