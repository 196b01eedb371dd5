// Package live shows a running cluster to diagnosis. It decides which watch answers which look-up.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// The kinds that nearly every diagnosis reads.
var (
	ODLMKinds = []schema.GroupVersionKind{view.RequestKind, view.RegistryKind, view.ConfigKind}
	OLMKinds  = []schema.GroupVersionKind{
		view.SubscriptionKind,
		view.InstallPlanKind,
		view.CSVKind,
		view.OperatorGroupKind,
		view.CatalogKind,
	}
	// optionalKinds are absent from many clusters for good.
	optionalKinds = slices.Concat(OLMKinds, view.CertificateKinds,
		[]schema.GroupVersionKind{view.BindInfoKind, view.ScopeKind, view.CommonServiceKind, view.PackageKind})
)

// Options configure a Cluster.
type Options struct {
	// Namespaces, if any, are the only ones that may be read.
	Namespaces []string
	// ClusterWide reads each common kind once for all namespaces, where that is allowed.
	ClusterWide bool
	// Required kinds count as an outage for as long as they are not served.
	Required []schema.GroupVersionKind
	// MostWatches, if set, limits those of one subject.
	MostWatches int
	// Wake is as in watchers.Options.
	Wake func([]watchers.Subject)
}

// Cluster is a running cluster.
type Cluster struct {
	// Server is the API server's address.
	Server   string
	Clock    *Clock
	options  Options
	client   rest.Interface
	set      *watchers.Set
	catalogs catalogChanges
}

// Connect is like New. It fails, and names the server, if that does not answer.
func Connect(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	c, err := New(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if options.Wake == nil {
		c.warmUp()
	}
	return c, c.Ping(ctx, FirstAnswer)
}

// warmUp starts the calls that a single look is almost sure to need, so that they do not wait for each other.
func (c *Cluster) warmUp() {
	pass := c.Pass(watchers.Subject{})
	go pass.Prefetch(func() {
		for _, kind := range []schema.GroupVersionKind{
			view.RequestKind, view.SubscriptionKind, view.DeploymentKind, view.PodKind,
			view.JobKind, view.ScopeKind, view.CommonServiceKind, view.PackageKind,
		} {
			pass.Serves(kind)
		}
		for _, kind := range slices.Concat(ODLMKinds, OLMKinds, []schema.GroupVersionKind{view.DeploymentKind}) {
			if c.options.ClusterWide {
				pass.Read(view.Query{Kind: kind})
			}
		}
	})
}

// FirstAnswer is how long the API server may take before it is called unreachable.
const FirstAnswer = 15 * time.Second

// New calls no API.
func New(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	clock := &Clock{}
	config = rest.CopyConfig(config)
	config.Wrap(clock.learningFrom)
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Server: text.Mask(config.Host), Clock: clock, options: options, client: client.RESTClient()}
	c.set, err = watchers.New(ctx, config, watchers.Options{
		Decode:         decode,
		Wake:           options.Wake,
		MostInformers:  options.MostWatches,
		Required:       options.Required,
		Optional:       optionalKinds,
		MayBeForbidden: needsExtraRole,
	})
	return c, err
}

// needsExtraRole is true for the kinds that the manager's own role leaves out, or that a tenant's Roles cannot grant.
func needsExtraRole(kind schema.GroupKind) bool {
	return !view.HasOwnType(kind) || kind == view.ScopeKind.GroupKind() || view.IsClusterScoped(kind)
}

// Ping fails, and names the server, if that does not answer in time or answers with an error.
func (c *Cluster) Ping(ctx context.Context, timeout time.Duration) error {
	err := c.client.Get().AbsPath("/api").Timeout(timeout).Do(ctx).Error()
	if _, answered := errors.AsType[*apierrors.StatusError](err); answered {
		return fmt.Errorf("the API server at %s answers with an error: %s", c.Server, Describe(err))
	} else if err != nil {
		return fmt.Errorf("cannot reach the API server at %s: %w", c.Server, err)
	}
	return nil
}

// Health is as in watchers.Set.
func (c *Cluster) Health() map[schema.GroupKind]error { return c.set.Health() }

// Follow keeps a kind loaded in a namespace, or in all if that is empty. Changed is as in watchers.Set.Follow.
func (c *Cluster) Follow(kind schema.GroupVersionKind, namespace string, changed func(namespace, name string)) {
	c.set.Follow(c.translate(view.Query{Kind: kind, Namespace: namespace}), changed)
}

func (c *Cluster) translate(q view.Query) watchers.Query {
	query := watchers.Query{
		Kind:      q.Kind,
		Namespace: q.Namespace,
		Name:      q.Name,
		Labels:    q.Labels,
		Revision:  q.Revision.String(),
		RelistFor: c.catalogs.relistFor(q),
		Subset:    string(c.subsetOf(q)),
	}
	if q.Kind == view.PodKind && q.Name == "" && (q.Labels == "" || q.Only != "") && c.options.Wake != nil {
		query.Fields = notEnded
	}
	switch {
	case q.Only != "" && query.Subset == string(q.Only):
		query.ClusterWide = true
	case q.Kind == view.EventKind:
		query.Fields = fields.OneTermEqualSelector("involvedObject.kind", q.About.Kind).String()
		if q.About.Name != "" {
			query.Fields += "," + fields.OneTermEqualSelector("involvedObject.name", q.About.Name).String()
		}
		if q.About.OnlyWarnings() {
			query.Fields += ",type=Warning"
		}
	case q.Kind == view.CommonServiceKind:
		// They are few, and each NamespaceScope adds a namespace to look for one in.
		query.ClusterWide = c.options.ClusterWide
	case q.Thorough, q.Kind == view.PackageKind:
		query.Unwatchable = q.Kind == view.PackageKind
		if q.Name != "" {
			query.Fields = fields.OneTermEqualSelector("metadata.name", q.Name).String()
		}
	case isOperand(q):
		query.Labels = odlm.ControlLabel
		query.ClusterWide = c.options.ClusterWide
	case slices.Contains([]schema.GroupVersionKind{
		view.PodKind,
		view.JobKind,
		view.StatefulSetKind,
		view.ClaimKind,
	}, q.Kind):
		// Most of a cluster's are none of our business.
	case q.Kind == view.CSVKind:
		query.Labels = "!" + olm.CopiedLabelKey
		query.ClusterWide = c.options.ClusterWide
	case q.Kind == view.DeploymentKind:
		query.Labels = "olm.owner.kind=" + view.CSVKind.Kind
		query.ClusterWide = c.options.ClusterWide
	default:
		query.ClusterWide = c.options.ClusterWide
	}
	return query
}

func isOperand(q view.Query) bool {
	return q.Name != "" && (q.Kind == view.JobKind || !view.HasOwnType(q.Kind.GroupKind()))
}
