package live

import (
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// Pass is a view.Source for one look at one subject. Call Done at its end.
type Pass struct {
	*watchers.Reader
	cluster *Cluster
	// expires is the earliest Until of the reads that are being recorded.
	expires time.Time
	// packagesDown keeps a single look from waiting for the package server once for each operator.
	packagesDown *view.Gap
	// watchedByName holds the operands that have a watch of their own.
	watchedByName []view.Query
}

// Pass begins a look at a subject, which is then woken by any change to what was read.
func (c *Cluster) Pass(subject watchers.Subject) *Pass {
	return &Pass{Reader: c.set.Reader(subject), cluster: c}
}

// Read implements view.Source.
func (p *Pass) Read(q view.Query) ([]metav1.Object, *view.Gap) {
	options := &p.cluster.options
	if len(options.Namespaces) > 0 && !slices.Contains(options.Namespaces, q.Namespace) {
		return nil, &view.Gap{Obstacle: view.NotWatched, Kind: q.Kind.GroupKind(), Namespace: q.Namespace}
	}
	if !q.Until.IsZero() && p.cluster.Clock.Now().After(q.Until) {
		return nil, nil
	}
	if q.Kind == view.PackageKind && p.packagesDown != nil {
		return nil, p.packagesDown
	}
	p.expires = when.Earliest(p.expires, q.Until)
	objects, gap := p.read(q)
	if q.Kind == view.PackageKind && gap.IsOutage() && options.Wake == nil {
		p.packagesDown = gap
	}
	// One watch for each kind has the operands that ODLM has labelled. Any other gets a watch of its own,
	// so that the rest of the cluster's Certificates or Routes are never cached.
	if isOperand(q) && len(objects) == 0 && (gap == nil || gap.IsOutage()) {
		q.Thorough = true
		return p.read(q)
	}
	return objects, gap
}

func (p *Pass) read(q view.Query) ([]metav1.Object, *view.Gap) {
	query := p.cluster.translate(q)
	if q.Thorough && isOperand(q) && !p.watchesByName(q) {
		query.Fields = ""
	}
	if query.ClusterWide {
		// One who may not list everywhere may still list here.
		objects, err := p.List(query)
		if gap := p.gapOf(q, err); !apierrors.IsForbidden(err) || gap.IsOutage() || q.Namespace == "" {
			return objects, gap
		}
		query.ClusterWide = false
	}
	if q.Namespace != "" && len(validation.IsDNS1123Label(q.Namespace)) > 0 {
		return nil, nil // No namespace can have that name.
	}
	objects, err := p.List(query)
	return objects, p.gapOf(q, err)
}

// watchesByName is true for the first few operands. A request may name thousands, and those share their namespace's.
func (p *Pass) watchesByName(q view.Query) bool {
	const few = 20
	if len(p.watchedByName) < few && !slices.Contains(p.watchedByName, q) {
		p.watchedByName = append(p.watchedByName, q)
	}
	return slices.Contains(p.watchedByName, q)
}

// Serves implements view.Source.
func (p *Pass) Serves(kind schema.GroupVersionKind) (bool, *view.Gap) {
	err := p.Reader.Serves(kind)
	if errors.Is(err, watchers.ErrNotServed) {
		return false, nil
	}
	return err == nil, p.gapOf(view.Query{Kind: kind}, err)
}

// State returns nil once a kind is loaded in a namespace, and otherwise an error as watchers.Reader.List does.
func (p *Pass) State(kind schema.GroupVersionKind, namespace string) error {
	_, err := p.List(p.cluster.translate(view.Query{Kind: kind, Namespace: namespace}))
	return err
}

type receipt struct {
	watchers.Receipt
	expires time.Time
}

// Record implements view.Source.
func (p *Pass) Record(read func()) view.Receipt {
	outer := p.expires
	p.expires = time.Time{}
	own := receipt{Receipt: p.Reader.Record(read)}
	own.expires = p.expires
	p.expires = when.Earliest(outer, p.expires)
	return own
}

// Reuse implements view.Source. A receipt expires with its reads, so that their watches can stop.
func (p *Pass) Reuse(earlier view.Receipt) bool {
	own, ok := earlier.(receipt)
	if !ok || (!own.expires.IsZero() && !p.cluster.Clock.Now().Before(own.expires)) || !p.Reader.Reuse(own.Receipt) {
		return false
	}
	p.expires = when.Earliest(p.expires, own.expires)
	return true
}
