package operand

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// These checks do not believe an operand that says it is ready, if facts contradict it.

func certificateExpired(o *Object) *finding.Finding {
	expiry := o.Object.Status.NotAfter
	// A certificate cannot have expired by the time that it became ready, so such a date is not its expiry.
	if !o.View.Passed(expiry) || (o.Object.Health.State == health.Ready && !expiry.After(o.Object.Health.Since)) {
		return nil
	}
	f := o.found(conditions.ReasonCertificateExpired,
		"expired at "+expiry.Format(time.RFC3339)+", and has not been renewed.").WithSince(expiry)
	if issuer := o.issuerFault(); issuer != nil {
		f = f.WithNote(issuer.Message)
		f.Culprit = issuer.Culprit
	}
	return f
}

// issuerFault goes by the spec, because a Certificate does not own its Issuer.
func (o *Object) issuerFault() *finding.Finding {
	ref := o.Object.Spec.Issuer
	issuer := odlm.Resource{
		APIVersion: o.APIVersion,
		Kind:       cmp.Or(ref.Kind, "Issuer"),
		Namespace:  o.Namespace,
		Name:       ref.Name,
	}
	if ref.Name == "" || o.Kind != "Certificate" || issuer.Kind != "Issuer" {
		return nil
	}
	return o.Deeper(func() *finding.Finding { return o.faultOf(issuer) })
}

func licenseExpired(o *Object) *finding.Finding {
	license := o.Object.Status.License
	switch {
	case license == nil:
		return nil
	case o.View.Passed(license.Expires):
		return o.found(conditions.ReasonLicenseExpired,
			"has a license that expired at "+license.Expires.Format(time.RFC3339)+". "+
				finding.Quote("It", license.Status)).WithSince(license.Expires)
	case !license.Valid:
		return o.found(conditions.ReasonLicenseExpired, "has no valid license. "+finding.Quote("It", license.Status))
	default:
		return nil
	}
}

// contradiction looks at the operand's workloads and requests, and further only if something is short of pods.
func (o *Object) contradiction() *finding.Finding {
	short := o.Object.Health.Short
	var p *Parts
	if short == "" {
		p = o.partsIfTroubled(troubledWorkloads)
	} else {
		p = o.Parts()
	}
	// A failed Job of a ready operand is history, or a backup.
	p.Jobs = slices.DeleteFunc(p.Jobs, func(job *batchv1.Job) bool {
		return workload.JobCondition(job, batchv1.JobFailed) != nil
	})
	f := p.withVolumeFull(p.deepestCause())
	if f == nil && short != "" {
		return p.dated(o.found(conditions.ReasonOperandNotReady, "says that it is ready, but "+short+".").
			WithNotBefore(when.Latest(o.lastNews(), view.SpecChanged(o.Object))))
	}
	if f == nil {
		f = p.workloadWithoutPods()
	}
	if o.Object.Health.State == health.Ready {
		f = f.WithNote(o.Kind + " " + o.Name + " still reports that it is ready.")
	}
	return f
}

// workloadWithoutPods finds a part that has no pod at all, or returns nil.
func (p *Parts) workloadWithoutPods() *finding.Finding {
	var what string
	var since time.Time
	for _, set := range p.StatefulSets {
		if workload.IsShort(set) && set.Status.Replicas == 0 {
			what = "StatefulSet " + set.Name
		}
	}
	for _, d := range p.Workload.Items {
		if workload.IsDown(d) && d.Status.Replicas == 0 {
			what = "Deployment " + d.Name
			since = workload.UnavailableSince(d)
		}
	}
	if what == "" {
		return nil
	}
	f := p.dated(p.found(conditions.ReasonOperandNotReady, "has no pod in "+what+".").WithSince(since))
	f.Down = true
	f.HasServed = p.Object.Object.Health.State == health.Ready
	return f
}
