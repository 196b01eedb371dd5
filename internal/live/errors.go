package live

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

func (p *Pass) gapOf(q view.Query, err error) *view.Gap {
	if err == nil {
		return nil
	}
	gap := &view.Gap{Kind: q.Kind.GroupKind(), Namespace: q.Namespace}
	outage, isOutage := errors.AsType[*watchers.Outage](err)
	if isOutage {
		gap.Since = p.cluster.Clock.At(outage.Since)
	}
	switch {
	case errors.Is(err, watchers.ErrLoading):
		gap.Obstacle = view.Loading
	case errors.Is(err, watchers.ErrNotServed):
		gap.Obstacle = view.NotServed
	case errors.Is(err, watchers.ErrOverLimit):
		limit := fmt.Sprintf("the manager keeps at most %d watches for one request", p.cluster.options.MostWatches)
		return &view.Gap{Obstacle: view.OverLimit, Detail: limit}
	case apierrors.IsForbidden(err):
		gap.Obstacle = view.Forbidden
		// The kind has no namespaces, so no Role can grant it.
		if view.IsCustom(gap.Kind) && strings.HasSuffix(err.Error(), "at the cluster scope") {
			gap.Namespace = ""
		}
	case isOutage:
		gap.Obstacle = view.Unavailable
		gap.Detail = Describe(err)
	default:
		gap.Obstacle = view.Unreadable
		gap.Detail = Describe(err)
	}
	return gap
}

// Describe returns an error's own message, safe to show, and its HTTP status if it has one.
func Describe(err error) string {
	const longest = 400
	words := text.Cut(text.Clean(text.Mask(err.Error())), longest)
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Code != 0 {
		return fmt.Sprintf("%s (HTTP %d)", words, status.ErrStatus.Code)
	}
	return words
}
