package remedy

import (
	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// These are the building blocks of every remedy. Each was tried with real OLM and ODLM.

const undocumented = " This writes OLM's status, which OLM does not document."

// wake covers every registry that shares the operator.
// ODLM records a request on a new Subscription only when it reconciles that request.
func (p *planner) wake() (steps []Step) {
	if p.Registry == nil {
		return nil
	}
	if p.odlmIgnoresAnnotations() {
		return []Step{
			byPerson("Delete ODLM's pod in namespace " + p.ODLMNamespace() +
				". This version looks at its requests again only when it restarts."),
		}
	}
	for i, wake := range p.Wakes {
		explanation := "Wake ODLM, so that it reconciles every request of this registry now."
		if i > 0 {
			explanation = "Wake ODLM for " + finding.RefOf(view.RegistryKind, wake.Registry).String() +
				" too, which shares the operator."
		}
		steps = append(steps, run(touch(view.RegistryKind, wake.Registry), explanation).noting(recreatedOperands(wake)))
	}
	return steps
}

// futureSubscription is the one that ODLM creates for the entry.
func (p *planner) futureSubscription() *olm.Subscription {
	return &olm.Subscription{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Entry.PackageName}}
}

type statusPatch[T any] struct {
	Status T `json:"status"`
}

type specPatch[T any] struct {
	Spec T `json:"spec"`
}

func deletePlan(plan *olm.InstallPlan, why string) Step {
	return run(on(Delete, view.InstallPlanKind, plan),
		"Delete InstallPlan "+plan.Name+", "+why+". What it has installed stays.")
}

func deleteSubscription(sub *olm.Subscription, lostLabels map[string]string) Step {
	return run(on(Delete, view.SubscriptionKind, sub), "Delete Subscription "+sub.Name+". That stops no pod.").
		noting(lostWithSubscription(sub, lostLabels))
}

// deleteCSV keeps the Deployment, because an older pod of that may still serve.
func deleteCSV(csv install.CSV) Step {
	step := run(on(DeleteAndOrphan, view.CSVKind, csv), "Delete CSV "+csv.Name+", and keep its Deployment.").
		noting(lostWithCSV + leftByCSV)
	if !csv.MayServe() {
		return step
	}
	step.Text += " The operator keeps running, but has no cluster permissions and no webhooks until OLM has " +
		"installed it again."
	return step.leaving("The pod of " + csv.Name + " runs with no cluster permissions and no webhooks.")
}

// pointAt makes a Subscription name a CSV that exists.
func pointAt(sub *olm.Subscription, csv *olm.ClusterServiceVersion) Step {
	type status struct {
		InstalledCSV string                    `json:"installedCSV"`
		CurrentCSV   string                    `json:"currentCSV"`
		PlanRef      *corev1.ObjectReference   `json:"installPlanRef,omitempty"`
		Plan         *olm.InstallPlanReference `json:"installplan,omitempty"`
	}
	patch := status{InstalledCSV: csv.Name, CurrentCSV: csv.Name}
	// ODLM creates no operands for a Subscription that names no plan. The plan itself need not exist.
	if sub.Status.InstallPlanRef == nil {
		const none = "adopted"
		patch.PlanRef = &corev1.ObjectReference{Namespace: sub.Namespace, Name: none}
		patch.Plan = &olm.InstallPlanReference{
			APIVersion: olm.SchemeGroupVersion.String(),
			Kind:       view.InstallPlanKind.Kind,
			Name:       none,
			UID:        none,
		}
	}
	return run(on(PatchStatus, view.SubscriptionKind, sub).with(statusPatch[status]{patch}),
		"Tell Subscription "+sub.Name+" that "+csv.Name+" is its version. Nothing is deleted."+undocumented)
}

func reinstate(csv *olm.ClusterServiceVersion) Step {
	type status struct {
		Phase  olm.ClusterServiceVersionPhase `json:"phase"`
		Reason olm.ConditionReason            `json:"reason"`
	}
	return run(on(PatchStatus, view.CSVKind, csv).with(statusPatch[status]{status{
		olm.CSVPhasePending,
		olm.CSVReasonNeedsReinstall,
	}}),
		"Have OLM manage CSV "+csv.Name+" again, and set its Deployment back to that version."+undocumented)
}

func moveChannel(sub *olm.Subscription, channel string) Step {
	type spec struct {
		Channel string `json:"channel"`
	}
	return run(on(Patch, view.SubscriptionKind, sub).with(specPatch[spec]{spec{channel}}),
		"Move Subscription "+sub.Name+" to channel "+channel+
			", because ODLM does not move it between these two channels. OLM may then upgrade the operator.")
}

// odlmIgnoresAnnotations goes by the name of ODLM's CSV. Every version that Helm installs is newer.
func (p *planner) odlmIgnoresAnnotations() bool {
	if p.ODLM == nil {
		return false
	}
	version := view.VersionInName(p.ODLM.Labels["olm.owner"])
	return version != nil && version.LT(semver.Version{Major: 4, Minor: 3, Patch: 2})
}
