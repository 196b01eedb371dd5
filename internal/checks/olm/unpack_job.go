package olm

import (
	"path"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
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

// namesPackage relies on the convention that a bundle's repository is PACKAGE or PACKAGE-bundle.
func namesPackage(image, pkg string) bool {
	repository, _, _ := strings.Cut(path.Base(image), "@")
	repository, _, _ = strings.Cut(repository, ":")
	return pkg != "" && (repository == pkg || repository == pkg+"-bundle")
}

// unpackJobOf finds the Job of one of the Subscriptions. Nothing ties the two, and a global catalog's namespace holds everyone's Jobs.
// So it takes one whose image names the package, or else the only one that has failed as OLM's message says. The Subscription may be nil.
func (in *subject) unpackJobOf(subs []*olm.Subscription, olmMessage string) (*batchv1.Job, *olm.Subscription) {
	jobs := slices.DeleteFunc(in.unpackJobs(subs...), func(job *batchv1.Job) bool { return workload.JobCondition(job, batchv1.JobComplete) != nil })
	for _, job := range jobs {
		for _, sub := range subs {
			if namesPackage(view.BundleImage(job), sub.Spec.Package) {
				return job, sub
			}
		}
	}
	jobs = slices.DeleteFunc(jobs, func(job *batchv1.Job) bool {
		if failed := workload.JobCondition(job, batchv1.JobFailed); failed != nil {
			return !strings.Contains(olmMessage, failed.Reason)
		}
		return !bundlePullFailure.MatchString(olmMessage)
	})
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(job *batchv1.Job) bool { return view.BundleImage(job) != view.BundleImage(jobs[0]) }) {
		return nil, nil
	}
	return jobs[0], nil
}

// unpackJobFault returns nil while the Job shows no fault.
func (in *subject) unpackJobFault(job *batchv1.Job) *finding.Finding {
	cause := workload.JobFault(in.View, job)
	if cause == nil {
		return nil
	}
	f := finding.New(conditions.ReasonBundleUnpackFailed, finding.RefOf(view.JobKind, job), "OLM cannot unpack bundle image %s. %s", view.BundleImage(job), cause.Message)
	f.WithSince(job.CreationTimestamp.Time).LacksDetail = cause.LacksDetail
	switch pods := workload.PodsOfJob(in.View, job); {
	case cause.Is(conditions.ReasonImagePullFailed):
		return f
	case workload.LastExit(pods) != "":
		return f.In(reasons.UnpackExited)
	case !cause.Is(conditions.ReasonJobFailed), workload.PodRefused(in.View, view.JobKind, job) != nil:
		return f.In(reasons.UnpackHasNoPod)
	default:
		// Kubernetes deletes the pods of a Job at its deadline, and with them the cause.
		f.LacksDetail = true
		return f.In(unpackSituation(cause.Message))
	}
}

// unpackSituation picks the advice where only a message tells how the Job ended.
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
