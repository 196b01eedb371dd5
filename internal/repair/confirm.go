package repair

import (
	"context"
	"time"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Confirm writes a Subscription's status again if OLM has overwritten it with the copy that its resolution began with.
// It comes after all the steps, because OLM can begin an upgrade within a second,
// and a late step would hold that up for minutes.
func (r *Repair) Confirm(ctx context.Context) error {
	for i, action := range r.actions {
		if action.Verb != remedy.PatchStatus || action.Kind != view.SubscriptionKind {
			continue
		}
		if err := r.patchUntilKept(ctx, action, r.before[i]); err != nil {
			return explain(action, err)
		}
	}
	return nil
}

func (r *Repair) patchUntilKept(ctx context.Context, action remedy.Action, before *unstructured.Unstructured) error {
	const maxWrites, resolution = 3, 2 * time.Second
	overwritten := targetOf(before)
	if wantedCSV(action) == overwritten.csv {
		return nil
	}
	for writes := 1; ; writes++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(resolution):
		}
		// OLM may also have gone on to the same version with a new plan. Another write would make an orphan of that.
		now, err := r.resource(action).Get(ctx, action.Name, metav1.GetOptions{})
		if err != nil || targetOf(now) != overwritten {
			return err
		}
		if writes == maxWrites {
			return moved(action)
		}
		if err := r.patch(ctx, action, before); err != nil {
			return err
		}
	}
}

// target is the version that a Subscription is heading for, and the plan that brings it.
type target struct{ csv, plan string }

func targetOf(sub *unstructured.Unstructured) (t target) {
	t.csv, _, _ = unstructured.NestedString(sub.Object, "status", "currentCSV")
	t.plan, _, _ = unstructured.NestedString(sub.Object, "status", "installPlanRef", "name")
	return t
}

func wantedCSV(action remedy.Action) string { return gjson.Get(action.Patch, "status.currentCSV").Str }

func resolutionEnded(sub *unstructured.Unstructured) bool {
	raw, _ := sub.MarshalJSON() // It was read from JSON.
	return targetOf(sub).csv != "" ||
		gjson.GetBytes(raw, `status.conditions.#(type=="ResolutionFailed").status`).Str == "True"
}
