package live

import (
	"slices"

	"github.com/tidwall/gjson"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// withoutHistory is for the Jobs of a namespace, which may have thousands that are complete.
const withoutHistory view.Subset = "without history"

// notEnded selects the pods that diagnosis may pick from a whole namespace. A Job's pods are read by their label.
const notEnded = "status.phase!=Succeeded,status.phase!=Failed"

// subsetOf is empty for a single look, which keeps nothing for long.
func (c *Cluster) subsetOf(q view.Query) view.Subset {
	switch {
	case c.options.Wake == nil:
		return ""
	case q.Only != "" && c.options.ClusterWide:
		return q.Only
	case q.Kind == view.JobKind && q.Name == "":
		return withoutHistory
	default:
		return ""
	}
}

// decode returns nil for an object that is not of the subset.
func decode(kind schema.GroupVersionKind, subset string, raw []byte) (metav1.Object, error) {
	// Most of a cluster's pods end here, at a small part of the cost of decoding them.
	if kind == view.PodKind && view.Subset(subset) == view.Troubled && !hasCustomOwner(raw) {
		return nil, nil
	}
	object, err := view.Decode(kind, raw)
	switch {
	case err == nil:
		return keep(view.Subset(subset), object), nil
	case kind == view.RequestKind:
		return withoutSpec(raw, err)
	default:
		return nil, err
	}
}

// withoutSpec keeps a request whose spec is not valid, so that its conditions can say so.
func withoutSpec(raw []byte, cause error) (metav1.Object, error) {
	object, err := view.Decode(view.RequestKind, []byte(gjson.GetBytes(raw, "{metadata,status}").Raw))
	if request, ok := object.(*odlm.Request); ok {
		request.Unreadable = cause.Error()
	}
	return object, err
}

func hasCustomOwner(raw []byte) bool {
	return slices.ContainsFunc(gjson.GetBytes(raw, "metadata.ownerReferences").Array(), func(ref gjson.Result) bool {
		return view.IsCustom(schema.FromAPIVersionAndKind(ref.Get("apiVersion").Str, ref.Get("kind").Str).GroupKind())
	})
}

func keep(subset view.Subset, object metav1.Object) metav1.Object {
	switch {
	case subset == view.Troubled:
		return keepTrouble(object)
	case subset == view.HelmOperators && object.GetAnnotations()[odlm.PackageAnnotation] == "":
		return nil
	case subset == withoutHistory:
		return keepJob(object.(*batchv1.Job))
	default:
		return object
	}
}

func keepTrouble(object metav1.Object) metav1.Object {
	// A Certificate expires with no change to it, so each one that may be a part is kept.
	if certificate, ok := object.(*view.Operand); ok {
		if view.HasCustomOwner(certificate) || certificate.HasPartLabel() {
			return certificate
		}
		return nil
	}
	if !workload.InTrouble(object) {
		return nil
	}
	return &view.Outline{ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), OwnerReferences: object.GetOwnerReferences(),
	}}
}

// keepJob drops a complete Job, unless it dates an operand or leads to one.
func keepJob(job *batchv1.Job) metav1.Object {
	if view.BundleImage(job) != "" {
		return job
	}
	job.Labels = nil
	complete := workload.JobCondition(job, batchv1.JobComplete)
	if complete == nil {
		return job
	}
	if !view.HasCustomOwner(job) {
		return nil
	}
	job.Spec.Selector = nil
	job.Status = batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: complete.Type, Status: complete.Status}}}
	return job
}
