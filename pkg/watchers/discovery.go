package watchers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// discoveryMaxAge is how long one answer serves everyone who asks.
	discoveryMaxAge  = 2 * time.Second
	discoveryTimeout = 30 * time.Second
	groupListPath    = "/apis"
)

// discovery finds the resource of a kind. Users choose the kinds, so its calls must not
// grow with their number: one list of all groups answers for every group that is not served.
type discovery struct {
	ctx context.Context
	api *api
	// repeats limits the calls for groups that are served but lack a kind.
	repeats *rate.Limiter
	calls   singleflight.Group
	// answers maps a path to its latest answer.
	answers sync.Map
}

type answer struct {
	document runtime.Object
	err      error
	at       time.Time
}

func newDiscovery(ctx context.Context, api *api) *discovery {
	const repeatsPerSecond, repeatsBurst = 2, 10
	return &discovery{ctx: ctx, api: api, repeats: rate.NewLimiter(repeatsPerSecond, repeatsBurst)}
}

// find trusts an earlier answer that has the kind, unless recheck is set.
func (d *discovery) find(kind schema.GroupVersionKind, recheck bool) (metav1.APIResource, error) {
	// A kind comes from a user's config, and must not lead to some other path.
	if len(validation.IsDNS1123Label(kind.Version)) > 0 ||
		(kind.Group != "" && len(validation.IsDNS1123Subdomain(kind.Group)) > 0) {
		return metav1.APIResource{}, ErrNotServed
	}
	path := groupVersionPath(kind.GroupVersion())
	if earlier := d.latest(path); earlier != nil && !recheck {
		if resource, err := earlier.resourceOf(kind); err == nil {
			return resource, nil
		}
	}
	if err := d.checkGroup(kind.GroupVersion()); err != nil {
		return metav1.APIResource{}, err
	}
	return d.ask(path, &metav1.APIResourceList{}).resourceOf(kind)
}

func (d *discovery) findAnyVersion(kind schema.GroupKind) (metav1.APIResource, error) {
	groups := d.ask(groupListPath, &metav1.APIGroupList{})
	if groups.err != nil {
		return metav1.APIResource{}, groups.err
	}
	for _, served := range metav1.ExtractGroupVersions(groups.document.(*metav1.APIGroupList)) {
		if group, version, _ := strings.Cut(served, "/"); group == kind.Group && version != "" {
			if resource, err := d.find(kind.WithVersion(version), true); !errors.Is(err, ErrNotServed) {
				return resource, err
			}
		}
	}
	return metav1.APIResource{}, ErrNotServed
}

// checkGroup returns ErrNotServed if the list of all groups lacks the version.
func (d *discovery) checkGroup(version schema.GroupVersion) error {
	switch {
	case version.Group == "" && version.Version != "v1":
		return ErrNotServed
	case version.Group == "", !d.api.watching:
		return nil
	}
	latest := d.ask(groupListPath, &metav1.APIGroupList{})
	if latest.err != nil {
		return latest.err
	}
	if !slices.Contains(metav1.ExtractGroupVersions(latest.document.(*metav1.APIGroupList)), version.String()) {
		return ErrNotServed
	}
	return nil
}

func (d *discovery) latest(path string) *answer {
	stored, _ := d.answers.Load(path)
	latest, _ := stored.(*answer)
	return latest
}

// ask makes one call for all who ask at about the same time.
func (d *discovery) ask(path string, into runtime.Object) *answer {
	result, _, _ := d.calls.Do(path, func() (any, error) {
		earlier := d.latest(path)
		if earlier != nil &&
			(time.Since(earlier.at) < discoveryMaxAge || (path != groupListPath && !d.repeats.Allow())) {
			return earlier, nil
		}
		ctx, cancel := context.WithTimeoutCause(d.ctx, discoveryTimeout, errNoAnswer)
		defer cancel()
		err := d.api.get(path).Do(ctx).Into(into)
		fresh := &answer{document: into, err: err, at: time.Now()}
		d.answers.Store(path, fresh)
		return fresh, nil
	})
	return result.(*answer)
}

func (a *answer) resourceOf(kind schema.GroupVersionKind) (metav1.APIResource, error) {
	if a.err != nil && !apierrors.IsNotFound(a.err) {
		return metav1.APIResource{}, a.err
	}
	for _, resource := range a.document.(*metav1.APIResourceList).APIResources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			return resource, nil
		}
	}
	return metav1.APIResource{}, ErrNotServed
}
