package finding_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestOnlyAProofWithNoGapIsASuccess(t *testing.T) {
	var subject finding.Ref
	var notFound *corev1.Pod
	proven := finding.ProofBy(&corev1.Pod{}).Succeeded(subject, "It runs.")
	assert.True(t, finding.Result{Finding: proven}.Proven().Serves())
	for name, result := range map[string]finding.Result{
		"no proof":  {Finding: finding.New(conditions.ReasonSucceeded, subject, "It runs.")},
		"no object": {Finding: finding.ProofBy(notFound).Created(subject, "It exists.")},
		"a gap":     {Finding: proven, Unseen: view.Unseen{HealthGap: &view.Gap{Obstacle: view.Forbidden}}},
	} {
		assert.True(t, result.Proven().Is(conditions.ReasonNotObservable), name)
		fault := result
		fault.Finding = finding.New(conditions.ReasonCrashLooping, subject, "It exits.").WithFallback(result.Finding)
		assert.True(t, fault.Proven().Fallback.Is(conditions.ReasonNotObservable), "%s, below a fault", name)
	}
}
