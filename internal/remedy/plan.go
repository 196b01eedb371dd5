package remedy

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// afterFailedPlan retries the plan where it stands. That works for a first install, an upgrade and a shared plan alike.
func (p *planner) afterFailedPlan(cause finding.PlanFailed) []Step {
	var proposals [][]Step
	if cause.SupersededBy != "" {
		proposals = append(proposals,
			append([]Step{deletePlan(cause.Plan, "because InstallPlan "+cause.SupersededBy+" has done its work")},
				p.wake()...))
	}
	return p.firstSafe(append(proposals, p.retry(cause))...)
}

func (p *planner) retry(cause finding.PlanFailed) []Step {
	plan := cause.Plan
	switch {
	case plan == nil:
		return []Step{
			p.general,
			byPerson(
				"OLM never retries a failed plan. `kubectl opreq fix` gives the next step once it can read the plan."),
		}
	case len(plan.Status.Plan) == 0 || !plan.Spec.Approved:
		// A plan that failed before it had steps has nothing to carry out,
		// and retrying one that is not approved would approve it.
		return []Step{
			p.general,
			byPerson("This plan cannot be retried. So then delete it, and run `kubectl opreq fix` again."),
		}
	}
	r := p.retryOf(plan)
	first := p.general.unverifiable()
	switch {
	case r.skipsFailedStep(), p.APIServed:
		return []Step{r.step()}
	case cause.MissingAPI.Kind != "":
		first = byPerson("Install what provides " + finding.DescribeAPI(cause.MissingAPI) + ".")
	case cause.Unsupported:
		return []Step{
			byPerson("Upgrade OLM, or choose a version of the operator that does not have this kind of manifest."),
		}
	}
	return []Step{first, r.step()}
}

// retryUnpack is needed because OLM keeps a failed Job, and does not look again when it is deleted.
func (p *planner) retryUnpack(cause finding.UnpackFailed) []Step {
	steps := []Step{p.general.unverifiable()}
	if job := cause.Job; job != nil {
		content := Action{
			Verb:      Delete,
			Kind:      corev1.SchemeGroupVersion.WithKind("ConfigMap"),
			Namespace: job.Namespace,
			Name:      cmp.Or(job.Labels["operatorframework.io/bundle-unpack-ref"], job.Name),
		}
		steps = append(steps, run(on(Delete, view.JobKind, job), "Delete the failed unpack Job."),
			run(content, "Delete the ConfigMap that it should have filled."))
	}
	steps = append(steps,
		run(touch(view.SubscriptionKind, p.Subscription),
			"Have OLM look at Subscription "+p.Subscription.Name+" again."))
	if cause.Guessed {
		return leftToPerson("nothing shows that Job "+cause.Job.Name+" is for this Subscription", steps)
	}
	return p.firstSafe(steps)
}
