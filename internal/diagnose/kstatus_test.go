package diagnose_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// The differences from kstatus, which calls the first three Current, and not the last two.
const (
	failedPod       = "a pod that has failed is not ready"
	runningJob      = "a Job must have completed, and not only begun"
	onDeleteSet     = "a StatefulSet that updates on deletion must have its pods too"
	countsProveIt   = "the counts of a Deployment prove its rollout, even before its conditions say so"
	revisionFollows = "the counts of a StatefulSet prove its rollout, even before its revision says so"
)

// generator makes objects that a controller could have written. Each comes with the difference that applies, if any.
type generator struct{ *rand.Rand }

func oneOf[T any](g generator, values ...T) T { return values[g.IntN(len(values))] }

// upTo is most often the limit itself, so that many objects are ready.
func (g generator) upTo(limit int32) int32 { return oneOf(g, limit, limit, limit, g.Int32N(limit+1)) }

func (g generator) metadata() metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{Namespace: "ns", Name: "it", Generation: 2, CreationTimestamp: metav1.Now()}
	if g.IntN(10) == 0 {
		metadata.DeletionTimestamp = new(metav1.Now())
	}
	return metadata
}

func (g generator) deployment() (any, string) {
	d := &appsv1.Deployment{ObjectMeta: g.metadata()}
	d.Spec.Replicas = new(g.Int32N(4))
	d.Spec.ProgressDeadlineSeconds = new(int32(600))
	status := &d.Status
	status.ObservedGeneration = oneOf[int64](g, 2, 2, 2, 1)
	status.Replicas = oneOf(g, g.upTo(*d.Spec.Replicas), *d.Spec.Replicas, *d.Spec.Replicas+1)
	status.UpdatedReplicas = g.upTo(status.Replicas)
	status.ReadyReplicas = g.upTo(status.Replicas)
	status.AvailableReplicas = g.upTo(status.ReadyReplicas)
	progress := oneOf(g, "NewReplicaSetAvailable", "NewReplicaSetAvailable", "ReplicaSetUpdated")
	available := corev1.ConditionFalse
	if status.AvailableReplicas >= *d.Spec.Replicas-1 {
		available = corev1.ConditionTrue
	}
	status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: progress},
		{Type: appsv1.DeploymentAvailable, Status: available},
	}
	if progress == "ReplicaSetUpdated" {
		return d, countsProveIt
	}
	return d, ""
}

func (g generator) statefulSet() (any, string) {
	set := &appsv1.StatefulSet{ObjectMeta: g.metadata()}
	wanted := g.Int32N(4)
	set.Spec.Replicas = &wanted
	status := &set.Status
	status.ObservedGeneration = oneOf[int64](g, 2, 2, 2, 1)
	status.Replicas = oneOf(g, g.upTo(wanted), wanted, wanted+1)
	status.UpdatedReplicas = g.upTo(status.Replicas)
	status.ReadyReplicas = g.upTo(status.Replicas)
	status.UpdateRevision = "new"
	status.CurrentRevision = "old"
	status.CurrentReplicas = status.Replicas - status.UpdatedReplicas
	if status.CurrentReplicas == 0 && g.IntN(4) > 0 {
		status.CurrentRevision = "new"
		status.CurrentReplicas = status.Replicas
	}
	switch g.IntN(3) {
	case 0:
		set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
		return set, onDeleteSet
	case 1:
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(g.Int32N(3))}
	default:
		if status.CurrentRevision == "old" {
			return set, revisionFollows
		}
	}
	return set, ""
}

func (g generator) pod() (any, string) {
	pod := &corev1.Pod{ObjectMeta: g.metadata()}
	pod.Status.Phase = oneOf(g, corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed)
	ready := corev1.ConditionFalse
	if pod.Status.Phase == corev1.PodRunning {
		ready = oneOf(g, corev1.ConditionTrue, corev1.ConditionFalse)
	}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}
	if pod.Status.Phase == corev1.PodFailed {
		pod.Status.Reason = oneOf(g, "", "Evicted")
		return pod, failedPod
	}
	return pod, ""
}

func (g generator) claim() (any, string) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: g.metadata()}
	claim.Status.Phase = oneOf(g, corev1.ClaimBound, corev1.ClaimPending, corev1.ClaimLost, "")
	return claim, ""
}

func (g generator) job() (any, string) {
	job := &batchv1.Job{ObjectMeta: g.metadata()}
	job.Status.Failed = g.Int32N(5)
	state := oneOf(g, batchv1.JobComplete, batchv1.JobFailed, batchv1.JobSuspended, "running", "new")
	if state != "new" && state != batchv1.JobSuspended {
		job.Status.StartTime = new(metav1.Now())
	}
	if state == "running" {
		return job, runningJob
	} else if state != "new" {
		job.Status.Conditions = []batchv1.JobCondition{{Type: state, Status: corev1.ConditionTrue}}
	}
	return job, ""
}

func TestBuiltInKindsAgreeWithKstatus(t *testing.T) {
	g := generator{seeded()}
	weAreStricter := map[string]bool{failedPod: true, runningJob: true, onDeleteSet: true}
	differences := map[string]int{}
	for _, kind := range []struct {
		schema.GroupVersionKind
		generate func() (any, string)
	}{
		{view.DeploymentKind, g.deployment}, {view.StatefulSetKind, g.statefulSet},
		{view.PodKind, g.pod}, {view.ClaimKind, g.claim}, {view.JobKind, g.job},
	} {
		verdicts := map[bool]int{}
		for range 500 {
			typed, difference := kind.generate()
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
			require.NoError(t, err)
			object := &fixture.Object{Object: fields}
			object.SetGroupVersionKind(kind.GroupVersionKind)
			theirs, err := kstatus.Compute(object)
			require.NoError(t, err)
			snapshot := objects{object}.Snapshot()
			report := startsOf(objects{object}, snapshot, time.Now())[0].
				look(diagnose.New(diagnose.DefaultOptions()), &view.View{Source: snapshot})

			ready := isAvailable(report)
			verdicts[ready]++
			what := fmt.Sprintf("%s\n%s", report.Rows[0].Message, objects{object}.YAML())
			require.Equal(t, ready, report.Delivered(), what)
			if ready != (theirs.Status == kstatus.CurrentStatus) {
				require.NotEmpty(t, difference, "kstatus says %s: %s", theirs.Message, what)
				require.Equal(t, weAreStricter[difference], !ready, "%s: %s", difference, what)
				differences[difference]++
			}
		}
		assert.Greater(t, min(verdicts[true], verdicts[false]), 50, kind.Kind)
	}
	assert.Len(t, differences, 5, "a named difference does not occur: %v", differences)
}
