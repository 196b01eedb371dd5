package olm

import (
	"path"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// unpackJobs lists OLM's unpack Jobs, newest first, in the namespaces of the Subscriptions' catalogs.
func (in *subject) unpackJobs(subs ...*olm.Subscription) (jobs []*batchv1.Job) {
	var namespaces []string
	for _, sub := range subs {
		if namespace := view.CatalogOf(sub).Namespace; !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
			jobs = append(jobs, in.View.UnpackJobs(namespace)...)
		}
	}
	slices.SortFunc(jobs, func(a, b *batchv1.Job) int { return view.ByCreation(b, a) })
	return jobs
}

func repositoryOf(image string) string {
	repository, _, _ := strings.Cut(path.Base(image), "@")
	repository, _, _ = strings.Cut(repository, ":")
	return repository
}

// namesPackage relies on the convention that a bundle's repository is PACKAGE or PACKAGE-bundle.
func namesPackage(image, pkg string) bool {
	return pkg != "" && strings.TrimSuffix(repositoryOf(image), "-bundle") == pkg
}

// subscriptionOf returns the one whose package the image names, or nil.
func subscriptionOf(image string, subs []*olm.Subscription) *olm.Subscription {
	for _, sub := range subs {
		if namesPackage(image, sub.Spec.Package) {
			return sub
		}
	}
	return nil
}

// currentJobs leaves out what is history, because OpenShift keeps every Job.
// Age alone proves nothing: a reinstall fails at once on the old Job of its image.
func currentJobs(newestFirst []*batchv1.Job, olmMessage string) (current []*batchv1.Job) {
	seen := map[string]bool{}
	for _, job := range newestFirst {
		repository := path.Dir(view.BundleImage(job)) + "/" + repositoryOf(view.BundleImage(job))
		failed := workload.JobCondition(job, batchv1.JobFailed)
		if !seen[repository] && workload.JobCondition(job, batchv1.JobComplete) == nil &&
			(failed == nil || strings.Contains(olmMessage, failed.Reason)) {
			current = append(current, job)
		}
		seen[repository] = true
	}
	return current
}

// unpackJobsOf finds the Jobs of the Subscriptions.
// Nothing ties the two, and a global catalog's namespace holds everyone's Jobs.
// So it goes by the image's name, then by the time, and then by what is left. Only the last is not sure.
func (in *subject) unpackJobsOf(
	subs []*olm.Subscription,
	olmMessage string,
	complains bool,
) (jobs []*batchv1.Job, sure bool) {
	all := in.unpackJobs(subs...)
	current := currentJobs(all, olmMessage)
	unnamed := func(job *batchv1.Job) bool { return subscriptionOf(view.BundleImage(job), subs) == nil }
	if named := slices.DeleteFunc(slices.Clone(current), unnamed); len(named) > 0 {
		return named, true
	}
	// With no word from OLM, another Job is taken only if the package has none under its own name.
	if !complains && slices.ContainsFunc(all, func(job *batchv1.Job) bool { return !unnamed(job) }) {
		return nil, false
	}
	began := slices.DeleteFunc(slices.Clone(current), func(job *batchv1.Job) bool { return !beganWith(job, subs) })
	switch {
	case len(began) == 1:
		return began, true
	case len(current) == 1 && complains:
		return current, false
	default:
		return nil, false
	}
}

func beganWith(job *batchv1.Job, subs []*olm.Subscription) bool {
	return slices.ContainsFunc(subs, func(sub *olm.Subscription) bool {
		delay := job.CreationTimestamp.Sub(when.Latest(sub.CreationTimestamp.Time, view.SpecChanged(sub)))
		return delay >= 0 && delay < durations.TimeToResolve
	})
}

// earlierPull says why an image was not pulled, from the Events of the pods that Kubernetes has deleted at their
// Job's deadline.
func (in *subject) earlierPull(namespace string, accept func(image string) bool) (sentence string) {
	in.View.Optional(func() {
		image, cause := workload.FailedPull(in.View.Events(view.PodKind, &metav1.ObjectMeta{Namespace: namespace}),
			accept)
		if cause != "" {
			sentence = "Its pod could not pull " + image + ". " + finding.Quote("The kubelet", cause)
		}
	})
	return sentence
}

// unpackJobFault returns nil while the Job shows no fault.
func (in *subject) unpackJobFault(job *batchv1.Job) *finding.Finding {
	cause := workload.JobFault(in.View, job)
	if cause == nil {
		return nil
	}
	f := finding.New(conditions.ReasonBundleUnpackFailed, finding.RefOf(view.JobKind, job),
		"OLM cannot unpack bundle image %s. %s", view.BundleImage(job), cause.Message)
	f.WithSince(job.CreationTimestamp.Time).Evidence = cause.Evidence
	switch {
	case cause.Is(conditions.ReasonImagePullFailed):
		return f
	case workload.LastExit(workload.PodsOfJob(in.View, job)) != nil:
		return f.In(reasons.UnpackExited)
	case !cause.Is(conditions.ReasonJobFailed), workload.PodRefused(in.View, view.JobKind, job) != nil:
		return f.In(reasons.UnpackHasNoPod)
	default:
		f.LacksDetail = true
		pull := in.earlierPull(job.Namespace, func(image string) bool { return image == view.BundleImage(job) })
		if pull != "" {
			return f.WithNote(pull)
		}
		return f.In(unpackSituation(workload.JobCondition(job, batchv1.JobFailed).Reason))
	}
}

// unpackSituation picks the advice where only the Job's reason, or OLM's copy of it, tells how the Job ended.
func unpackSituation(message string) reasons.Situation {
	switch {
	case strings.Contains(message, batchv1.JobReasonBackoffLimitExceeded):
		return reasons.UnpackExited
	case strings.Contains(message, batchv1.JobReasonDeadlineExceeded):
		return reasons.UnpackTimedOut
	default:
		return ""
	}
}
