package operand

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

func certificatesIn(v *view.View, namespace string) (all []*view.Operand) {
	for _, kind := range view.CertificateKinds {
		certificates, _ := v.Operands(kind, namespace)
		all = append(all, certificates...)
	}
	return all
}

// The kubelet uses these words for a volume and for a variable.
var secretNotFound = regexp.MustCompile(`secrets? "([^"]+)" not found`)

// LacksSecret reports whether the finding is about a pod that waits for one. The finding may be nil.
func LacksSecret(f *finding.Finding) bool {
	return f != nil && f.Culprit.Kind == view.PodKind.Kind && secretNotFound.MatchString(f.Quoted)
}

// WithCertificate follows a pod that lacks a Secret to the Certificate that should have made it.
// The finding may be nil.
func (e *Examiner) WithCertificate(f *finding.Finding) *finding.Finding {
	if !LacksSecret(f) || !e.Enters(f.Culprit.Namespace) {
		return f
	}
	secret := secretNotFound.FindStringSubmatch(f.Quoted)[1]
	var certificates []*view.Operand
	// A pod that may be shown leads on into its own namespace.
	e.View.Opening([]string{f.Culprit.Namespace}, func() { certificates = certificatesIn(e.View, f.Culprit.Namespace) })
	for _, certificate := range certificates {
		if certificate.Spec.SecretName == secret {
			cause := markIfForeign(e.Deeper(e.examinePart(certificate).fault), f.Culprit.Group)
			return f.ExplainedBy(cause.WithNote("Pod " + f.Culprit.Name + " needs its Secret, " + secret + "."))
		}
	}
	return f
}

// mountWaitsForCertificate looks at several pods, because the first may only wait for one of the others.
func mountWaitsForCertificate(p *Parts) *finding.Finding {
	pods := p.unreadyPods()
	for _, d := range p.Workload.Troubled() {
		own, _ := p.Workload.Pods(d)
		pods = append(pods, workload.UnreadyPods(own)...)
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
	// Each costs a watch of its Events.
	const mostPods = 10
	for _, pod := range pods[:min(len(pods), mostPods)] {
		waiting := workload.NotReadyPod(p.View, pod)
		waiting.Depth = finding.Symptom
		if cause := p.WithCertificate(waiting); cause.Culprit != waiting.Culprit {
			return cause
		}
	}
	return nil
}

func (e *Examiner) examinePart(part *view.Operand) *Object {
	return e.Examine(odlm.Expected{Resource: odlm.ResourceOf(part.GroupVersionKind(), part.Namespace, part.Name)}, part)
}
