package checks

import (
	"cmp"
	"maps"
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// rehearsal does to an overlay what ODLM would do to the cluster's Subscriptions.
type rehearsal struct {
	*Checker
	before, after *view.View
	overlay       *view.Overlay
	// changed holds the Subscriptions that would be made, or get another spec.
	changed map[types.NamespacedName]bool
}

// check prepares the usual checks. Some of them wait for ODLM's phase Failed, which it would give only afterwards.
func (r *rehearsal) check(request *odlm.Request) *requestCheck {
	failed := *request
	failed.Status.Phase, failed.Status.Members = odlm.Failed, slices.DeleteFunc(slices.Clone(request.Status.Members), odlm.Member.Failed)
	return r.newRequestCheck(r.after, &failed, nil)
}

// reconcile reports whether it has edited anything. One request's edit can let another go on.
func (r *rehearsal) reconcile(request *odlm.Request) (edited bool) {
	for _, s := range r.check(request).services {
		if s.Entry == nil || s.operator.Details.Helm || s.operator.Site.BehindError || s.Entry.NoOp() || s.Entry.UserManaged {
			continue
		}
		choice := s.Choice(r.after).SoFar()
		catalog, channel, found := s.Catalog(r.after, choice, s.operator.Site.ODLMNamespace()), choice.Channel, choice.Found
		switch _, unmade := s.operator.Cause.(finding.ODLMStopped); {
		case !found:
		case len(s.Subscriptions.SoFar()) == 0 && unmade:
			edited = r.subscribe(s, catalog, channel) || edited
		case s.Subscription() != nil && odlm.Owns(s.Subscription()):
			edited = r.update(s, catalog, channel) || edited
		}
	}
	return edited
}

func (r *rehearsal) subscribe(s *service, catalog types.NamespacedName, channel string) bool {
	sub := &olm.Subscription{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace, Name: s.Entry.PackageName,
			Labels: map[string]string{odlm.ControlLabel: "true"}, Annotations: map[string]string{demand.RecordKey(s.request, s.Operand.Name) + odlm.ChannelAnnotationSuffix: channel},
		},
		Spec: &olm.SubscriptionSpec{
			Package: s.Entry.PackageName, Channel: channel, CatalogSource: catalog.Name, CatalogSourceNamespace: catalog.Namespace,
			StartingCSV: s.Entry.StartingCSV, InstallPlanApproval: olm.Approval(s.Entry.Approval),
		},
		Status: olm.SubscriptionStatus{CatalogHealth: install.CatalogsFor(r.after, s.Namespace)},
	}
	if existing, _ := r.after.Subscription(sub.Namespace, sub.Name); existing != nil {
		return false
	}
	r.overlay.Put(view.SubscriptionKind, sub)
	r.changed[view.KeyOf(sub)] = true
	if groups, gap := r.after.OperatorGroups(s.Namespace); len(groups) == 0 && gap == nil && s.Namespace != r.options.ClusterOperatorNamespace {
		group := &olmv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: odlm.Operator + "-operatorgroup"}}
		if group.Status.Namespaces = s.Entry.TargetNamespaces; len(s.Entry.TargetNamespaces) == 0 {
			group.Status.Namespaces = []string{s.Namespace}
		}
		r.overlay.Put(view.OperatorGroupKind, group)
	}
	return true
}

func (r *rehearsal) update(s *service, catalog types.NamespacedName, channel string) bool {
	old, _ := r.after.Subscription(s.Subscription().Namespace, s.Subscription().Name)
	sub := old.DeepCopy()
	metav1.SetMetaDataAnnotation(&sub.ObjectMeta, demand.RecordKey(s.request, s.Operand.Name)+odlm.ChannelAnnotationSuffix, channel)
	if sub.Spec.Channel = demand.SharedChannel(sub); sub.Spec.Channel == channel && catalog.Name != "" {
		sub.Spec.CatalogSource, sub.Spec.CatalogSourceNamespace = catalog.Name, catalog.Namespace
		sub.Spec.InstallPlanApproval = cmp.Or(olm.Approval(s.Entry.Approval), sub.Spec.InstallPlanApproval)
	}
	return r.replace(old, sub)
}

func (r *rehearsal) replace(old, sub *olm.Subscription) bool {
	r.overlay.Put(view.SubscriptionKind, sub)
	if *old.Spec != *sub.Spec {
		r.changed[view.KeyOf(sub)] = true
	}
	return *old.Spec != *sub.Spec || !maps.Equal(old.Annotations, sub.Annotations)
}

// dropped lists the services that the request in the cluster has, and that the new one lacks.
func (r *rehearsal) dropped(request *odlm.Request) []*service {
	old, _ := r.before.Request(request.Namespace, request.Name)
	if old == nil {
		return nil
	}
	return slices.DeleteFunc(New(r.options).newRequestCheck(r.before, old, nil).services, func(s *service) bool {
		return slices.ContainsFunc(request.Spec.Requests, func(order odlm.Order) bool {
			return slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool { return operand.Name == s.Operand.Name })
		})
	})
}

// release takes the request off a dropped service's Subscription.
func (r *rehearsal) release(s *service) {
	if s.Subscription() == nil || !odlm.Owns(s.Subscription()) {
		return
	}
	old, _ := r.after.Subscription(s.Subscription().Namespace, s.Subscription().Name)
	sub := old.DeepCopy()
	delete(sub.Annotations, demand.RecordKey(s.request, s.Operand.Name)+odlm.ChannelAnnotationSuffix)
	sub.Spec.Channel = demand.SharedChannel(sub)
	r.replace(old, sub)
}

// uninstalls reports whether nobody holds a dropped service's Subscription any more.
func (r *rehearsal) uninstalls(sub *olm.Subscription) bool {
	return odlm.Owns(sub) && sub.Labels[odlm.KeepLabel] != "true" && len(demand.Records(sub)) == 0
}
