package install

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	olmv2 "github.com/operator-framework/api/pkg/operators/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// CSV is one version of an operator.
type CSV struct {
	*olm.ClusterServiceVersion
	// Package is empty if nothing shows it. The CSV's name is no proof.
	Package string

	// The rest is read only for the versions of the operator at fault.
	Pods view.Known[Pods]
	// Hold is the operator's message if it reports Upgradeable=False.
	Hold view.Known[string]
}

// Pods is what a CSV's Deployments have.
type Pods int

// The states, from least to most.
const (
	NoDeployment Pods = iota
	NoneAvailable
	Available
)

// MayServe is true unless the CSV's Deployments are known to have no available pod.
func (c CSV) MayServe() bool {
	pods, seen := c.Pods.Get()
	return !seen || pods == Available
}

// MayHaveRun is true unless the CSV's history shows that it has never succeeded.
func (c CSV) MayHaveRun() bool {
	return c.Status.Phase == olm.CSVPhaseSucceeded || c.Status.Phase == olm.CSVPhaseReplacing ||
		len(c.Status.Conditions) >= fullHistory ||
		slices.ContainsFunc(c.Status.Conditions, func(state CSVState) bool {
			return state.Phase == olm.CSVPhaseSucceeded
		})
}

// OwnCSVs lists those that are of the operator's package, or that may be.
func (f *Facts) OwnCSVs() []CSV {
	return slices.DeleteFunc(slices.Clone(f.CSVs.SoFar()), func(csv CSV) bool { return !f.mayOwn(csv) })
}

func (f *Facts) mayOwn(csv CSV) bool {
	return view.MayBeOfPackage(f.Package, csv.Name, csv.Package)
}

// CSV finds one of any package.
func (f *Facts) CSV(name string) (CSV, bool) {
	csv := view.Named(f.CSVs.SoFar(), name)
	return csv, csv.ClusterServiceVersion != nil
}

func (g gatherer) csvs() (csvs []CSV, gap *view.Gap) {
	all, gap := g.view.CSVs(g.Home)
	for _, csv := range all {
		csvs = append(csvs, CSV{ClusterServiceVersion: csv})
	}
	slices.SortStableFunc(csvs, func(a, b CSV) int { return b.Spec.Version.Compare(a.Spec.Version.Version) })
	return csvs, gap
}

func (g gatherer) describeOwnCSVs() {
	csvs := g.CSVs.SoFar()
	for i := range csvs {
		csv := &csvs[i]
		csv.Package = cmp.Or(view.PackageOf(csv.ClusterServiceVersion), g.packageBySubscription(*csv))
		if g.mayOwn(*csv) {
			csv.Pods = view.Know(g.pods(*csv))
			csv.Hold = view.Know(g.hold(*csv))
		}
	}
}

// packageBySubscription also counts the two halves of an upgrade, of which a Subscription names one.
func (g gatherer) packageBySubscription(csv CSV) string {
	for _, sub := range g.Subscriptions.SoFar() {
		for _, name := range []string{sub.Status.InstalledCSV, sub.Status.CurrentCSV} {
			named, exists := g.CSV(name)
			if name != "" &&
				(name == csv.Name || name == csv.Spec.Replaces || ReplacedBy(csv.ClusterServiceVersion, name) ||
					(exists && named.Spec.Replaces == csv.Name)) {
				return sub.Spec.Package
			}
		}
	}
	return ""
}

func (g gatherer) pods(csv CSV) (pods Pods, gap *view.Gap) {
	for _, name := range DeploymentNames(csv.ClusterServiceVersion) {
		d, hidden := g.view.Deployment(csv.Namespace, name, true)
		gap = cmp.Or(gap, hidden)
		if d != nil && d.Status.AvailableReplicas > 0 {
			return Available, nil
		} else if d != nil {
			pods = NoneAvailable
		}
	}
	return pods, gap
}

func (g gatherer) hold(csv CSV) (string, *view.Gap) {
	if g.brief {
		return "", nil
	}
	return Hold(g.view, csv.ClusterServiceVersion)
}

// Hold is the operator's message if it reports Upgradeable=False.
func Hold(v *view.View, csv *olm.ClusterServiceVersion) (string, *view.Gap) {
	operator, gap := v.OperatorCondition(csv.Namespace, csv.Name)
	if operator == nil {
		return "", gap
	}
	// An administrator's override comes before the operator's own word,
	// which OLM may not have copied to the status yet.
	c := meta.FindStatusCondition(slices.Concat(operator.Spec.Overrides,
		operator.Spec.Conditions, operator.Status.Conditions), olmv2.Upgradeable)
	if c == nil || c.Status != metav1.ConditionFalse {
		return "", nil
	}
	return cmp.Or(c.Message, c.Reason, "no reason is given"), nil
}
