package forecast

import (
	"cmp"
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// subscribeAll handles each order's Subscriptions. It returns the services of the orders that ODLM comes to.
func (m *model) subscribeAll(request *odlm.Request) (reached []demand.Service) {
	for _, order := range request.Spec.Requests {
		services, _ := m.resolve(request, order)
		failed := false
		for i := range services {
			s := &services[i]
			if s.Registry == nil {
				return nil
			}
			if s.Mode == demand.Unlisted {
				continue
			}
			// An earlier entry may have created the Subscription.
			*s = m.refresh(*s)
			m.noting(s, func() { failed = !m.subscribe(s) || failed })
			reached = append(reached, m.refresh(*s))
		}
		if failed {
			return nil
		}
	}
	return reached
}

// subscribe is false if ODLM meets an error, which ends its reconcile.
func (m *model) subscribe(s *demand.Service) bool {
	sub := s.Subscription()
	switch {
	case s.WithoutOLM, s.Mode == demand.Private:
		return true
	case len(s.Subscriptions.SoFar()) > 1:
		return false
	case sub == nil && s.Mode == demand.Install:
		return m.create(s)
	case sub == nil, !odlm.Owns(sub):
	case s.Mode == demand.UserManaged:
		m.uninstallUnlessKept(s,
			"The entry is user-managed, so ODLM 4.5.5 and later would uninstall the operator that it has installed.")
	case isInWrongNamespace(s):
		m.uninstallUnlessKept(s,
			"The entry names another namespace, so ODLM would first uninstall the operator from namespace "+
				sub.Namespace+".")
	default:
		m.update(s)
	}
	return true
}

// isInWrongNamespace is true once no record wants the operator where it is.
func isInWrongNamespace(s *demand.Service) bool {
	sub := s.Subscription()
	if sub.Namespace == s.Registry.NamespaceOf(s.Entry) {
		return false
	}
	if own, _ := s.Record(); own.Namespace == sub.Namespace {
		return false
	}
	records := slices.DeleteFunc(demand.Records(sub), demand.Record.IsOfFirstVersion)
	return len(records) > 0 && !slices.ContainsFunc(records, func(r demand.Record) bool {
		return wantsIn(r, sub.Namespace)
	})
}

// wantsIn is true for a record with no namespace too, because older dumps lack it.
func wantsIn(record demand.Record, namespace string) bool {
	return record.Namespace == "" || record.Namespace == namespace
}

func (m *model) create(s *demand.Service) bool {
	choice := s.Choice(m.now).SoFar()
	if !choice.Found || s.Entry.PackageName == "" || s.Subscriptions.Gap() != nil || s.NamespaceIsMissing(m.now) {
		return false
	}
	if taken, _ := m.now.Subscription(s.Namespace, s.Entry.PackageName); taken != nil {
		return true
	}
	catalog := s.Catalog(m.now, choice)
	sub := &olm.Subscription{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace,
			Name:      s.Entry.PackageName,
			Labels:    map[string]string{odlm.ControlLabel: "true"},
		},
		Spec: &olm.SubscriptionSpec{
			Package:                s.Entry.PackageName,
			Channel:                choice.Channel,
			CatalogSource:          catalog.Name,
			CatalogSourceNamespace: catalog.Namespace,
			StartingCSV:            s.Entry.StartingCSV,
			InstallPlanApproval:    approvalOf(s.Entry),
		},
		Status: olm.SubscriptionStatus{CatalogHealth: install.CatalogsFor(m.now, s.Namespace)},
	}
	s.NewRecord(choice.Channel).WriteTo(sub)
	m.overlay.Put(view.SubscriptionKind, sub)
	m.edited[view.KeyOf(sub)] = sub
	m.created.Insert(view.KeyOf(sub))
	m.createGroup(s)
	return true
}

func approvalOf(entry *odlm.Entry) olm.Approval {
	return cmp.Or(olm.Approval(entry.Approval), olm.ApprovalAutomatic)
}

func (m *model) createGroup(s *demand.Service) {
	groups, gap := m.now.OperatorGroups(s.Namespace)
	if len(groups) > 0 || gap != nil || s.Namespace == m.options.ClusterOperatorNamespace {
		return
	}
	group := &olmv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{
		Namespace: s.Namespace,
		Name:      odlm.Operator + "-operatorgroup",
	}}
	targets := s.Entry.TargetNamespaces
	switch {
	case targets == nil:
		group.Status.Namespaces = []string{s.Namespace}
	case len(targets) == 0:
		group.Status.Namespaces = []string{metav1.NamespaceAll}
	default:
		group.Status.Namespaces = targets
	}
	m.overlay.Put(view.OperatorGroupKind, group)
}

// edit returns the model's own copy of a Subscription.
func (m *model) edit(sub *olm.Subscription) *olm.Subscription {
	key := view.KeyOf(sub)
	if m.edited[key] == nil {
		m.edited[key] = sub.DeepCopy()
		m.overlay.Put(view.SubscriptionKind, m.edited[key])
	}
	return m.edited[key]
}

func (m *model) update(s *demand.Service) {
	choice := s.Choice(m.now).SoFar()
	sub := m.edit(s.Subscription())
	specBefore := *sub.Spec
	recordBefore, _ := s.Record()
	record := s.NewRecord(choice.Channel)
	if s.Mode == demand.NoOp {
		record.Channel = demand.NoOpChannel(sub.Spec.Channel, choice.Channel)
	}
	record.WriteTo(sub)
	if s.Mode == demand.Install && choice.Found {
		sub.Spec.Channel = demand.SharedChannel(sub)
		if catalog := s.Catalog(m.now, choice); sub.Spec.Channel == choice.Channel && catalog.Name != "" {
			sub.Spec.CatalogSource = catalog.Name
			sub.Spec.CatalogSourceNamespace = catalog.Namespace
			sub.Spec.Package = s.Entry.PackageName
			sub.Spec.InstallPlanApproval = approvalOf(s.Entry)
		}
	}
	leavesNamespace := record.Namespace != sub.Namespace && record.Namespace != recordBefore.Namespace
	if !sameSpec(*sub.Spec, specBefore) || leavesNamespace {
		m.moved[view.KeyOf(sub)] = sub
	}
}

// sameSpec knows that no approval means Automatic.
func sameSpec(a, b olm.SubscriptionSpec) bool {
	a.InstallPlanApproval = cmp.Or(a.InstallPlanApproval, olm.ApprovalAutomatic)
	b.InstallPlanApproval = cmp.Or(b.InstallPlanApproval, olm.ApprovalAutomatic)
	return a == b
}

// changes reports whether the Subscription is new, or has another spec than before.
func (m *model) changes(sub *olm.Subscription) bool {
	key := view.KeyOf(sub)
	if m.edited[key] == nil || m.created.Has(key) {
		return m.created.Has(key)
	}
	old, _ := m.before.Subscription(key.Namespace, key.Name)
	return !sameSpec(*old.Spec, *sub.Spec)
}

func (m *model) uninstallUnlessKept(s *demand.Service, why string) {
	if !view.IsKept(s.Subscription()) {
		m.noteUninstall(s, why, false)
		m.uninstall(s)
	}
}

// uninstall deletes the Subscription and its CSVs.
func (m *model) uninstall(s *demand.Service) {
	sub := s.Subscription()
	for _, csv := range s.InstalledCSVs(m.now) {
		m.overlay.Remove(view.CSVKind, csv)
	}
	m.overlay.Remove(view.SubscriptionKind, sub)
	m.moved[view.KeyOf(sub)] = sub
	delete(m.edited, view.KeyOf(sub))
}
