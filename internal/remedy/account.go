package remedy

import (
	"maps"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// This file names all that a step drops, and removes or names all that it leaves with no owner.

const (
	// No object shows whether a person has edited these, so the steps always say it.
	lostWithCSV     = " Edits to the CSV, such as a hotfix image, are lost."
	lostWithInstall = " OLM writes the bundle's objects again, so edits to them, such as to a ConfigMap, are lost."
	leftByCSV       = " Its objects that no other version has, such as Roles, stay with no owner."
)

// addedLabels returns those of a Subscription that neither ODLM nor OLM sets.
func addedLabels(sub *olm.Subscription) map[string]string {
	added := maps.Clone(sub.Labels)
	maps.DeleteFunc(added, func(key, _ string) bool {
		return key == odlm.ControlLabel || strings.HasPrefix(key, view.OperatorLabelPrefix) ||
			strings.HasPrefix(key, "olm.")
	})
	return added
}

func keysOf(labels map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(labels)), ", ")
}

func lostWithSubscription(sub *olm.Subscription, lostLabels map[string]string) (sentences string) {
	if fields := view.ConfigFields(sub); fields != "" {
		sentences += " Its spec.config (" + fields +
			") is lost, unless the registry sets it too. Copy it to the Subscription that takes its place."
	}
	if len(lostLabels) > 0 {
		sentences += " These labels are lost: " + keysOf(lostLabels) + "."
	}
	if keys := view.AddedAnnotations(sub); keys != "" {
		sentences += " These annotations are lost: " + keys + "."
	}
	return sentences
}

func recreatedOperands(wake install.Wake) (sentences string) {
	var names []string
	for _, operand := range wake.Recreated.SoFar() {
		names = append(names, finding.RefToResource(operand).String())
	}
	if len(names) > 0 {
		sentences += " ODLM then deletes and creates again each inline operand that has no instanceName: " +
			finding.Names(names) + ". Save its data first."
	}
	if why := wake.Recreated.Unseen(); why != "" {
		sentences += " Not every request of the registry was read, because " + why +
			". ODLM deletes and creates again any of their inline operands that has no instanceName."
	}
	return sentences
}

// removeLeftDeployments is for the Deployments of a deleted CSV that the CSV which stays does not have.
// They could start later, and then two versions would run.
// It goes by OLM's label, so that it also finds them after a run that was interrupted.
// The steps for those that serve are a person's. They go last, so that they hold up no other step.
func (p *planner) removeLeftDeployments(deleted string, stays *olm.ClusterServiceVersion) (idle, serving []Step) {
	for _, d := range p.Deployments.SoFar() {
		if deleted == stays.Name || d.Labels["olm.owner"] != deleted ||
			slices.Contains(install.DeploymentNames(stays), d.Name) {
			continue
		}
		step := run(on(Delete, view.DeploymentKind, d),
			"Delete Deployment "+d.Name+", because "+stays.Name+" does not have it.")
		if d.Status.AvailableReplicas == 0 {
			idle = append(idle, step)
			continue
		}
		step = byPerson(step.Text +
			" It has a pod that serves, so this step is yours. Two versions run until you do it.").
			withCommand(step.Command)
		step.Afterwards = true
		serving = append(serving, step)
	}
	return idle, serving
}

// leftUnlessAdopted is for a new install of a version whose Deployments are not known.
func leftUnlessAdopted(csv install.CSV, offer install.Offer) string {
	names := install.DeploymentNames(csv.ClusterServiceVersion)
	pods, seen := csv.Pods.Get()
	if offer.First == csv.Name || len(names) == 0 || (seen && pods == install.NoDeployment) {
		return ""
	}
	return " If the next version has no Deployment " + finding.Names(names) +
		", delete that afterwards, or two versions run at once."
}
