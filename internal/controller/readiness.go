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
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// readiness says whether the manager can do its job. A kind that was always
// forbidden makes it unready only if that is the subjects' own kind. Otherwise the rows say what is missing.
type readiness struct {
	cluster *live.Cluster
	kinds   []schema.GroupVersionKind
	// optional loses each kind that is not served, because every probe would ask the API server for it again.
	optional    []schema.GroupVersionKind
	subjectKind schema.GroupVersionKind
	namespaces  []string

	mutex   sync.Mutex
	readyAt time.Time
}

// firstReady is zero until the manager has been ready.
func (r *readiness) firstReady() time.Time {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.readyAt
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
	var loading, stale error
	hint := ""
	readable := false
	for _, kind := range slices.Concat(r.kinds, r.optional) {
		for _, namespace := range r.namespaces {
			err := pass.State(kind, namespace)
			outage, _ := errors.AsType[*watchers.Outage](err)
			switch {
			case errors.Is(err, watchers.ErrNotServed) && !slices.Contains(r.kinds, kind):
				r.optional = slices.DeleteFunc(r.optional, func(k schema.GroupVersionKind) bool { return k == kind })
			case errors.Is(err, watchers.ErrNotServed):
				missing = append(missing, view.Resource(kind.GroupKind())+" ("+kind.Kind+")")
				if kind == view.SubscriptionKind {
					hint = "; if ODLM runs without OLM here, do not set --olm"
				}
			case errors.Is(err, watchers.ErrLoading):
				loading = err
			case outage != nil && time.Since(outage.Since) >= watchers.StaleAfter:
				stale = fmt.Errorf("%s cannot be watched: %s", view.Resource(kind.GroupKind()), live.Describe(err))
			case outage != nil && r.readyAt.IsZero():
				loading = watchers.ErrLoading
			case kind == r.subjectKind && (outage != nil || !apierrors.IsForbidden(err)):
				readable = true
			}
		}
	}
	switch {
	case stale != nil:
		return stale
	case loading != nil:
		return loading
	case len(missing) > 0:
		return fmt.Errorf("waiting for the missing CRD of %s%s", strings.Join(slices.Compact(missing), ", "), hint)
	case !readable:
		return fmt.Errorf("permission to list and watch %s is missing; with Roles alone, set --namespaces",
			view.Resource(r.subjectKind.GroupKind()))
	default:
		r.readyAt = when.FirstKnown(r.readyAt, time.Now())
		return nil
	}
}

// logUntilReady exists because the probe's answer does not give the reason.
func (r *readiness) logUntilReady(ctx context.Context) {
	logger := logr.FromContextOrDiscard(ctx)
	logged := ""
	if err := r.cluster.Ping(ctx, live.FirstAnswer); err != nil && ctx.Err() == nil {
		logger.Error(err, "Not ready; will keep trying")
	}
	for ticks := time.Tick(100 * time.Millisecond); ; {
		err := r.check(nil)
		switch {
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
