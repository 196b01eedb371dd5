package odlm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
)

var channelNumber = regexp.MustCompile(`\bv?\d+(\.\d+)?(\.\d+)?\b`)

// numberOf is how ODLM orders channels. One with no number comes first.
func numberOf(channel string) semver.Version {
	number, _ := semver.ParseTolerant(channelNumber.FindString(channel)) // No number is zero.
	return number
}

func compareChannels(a, b string) int { return numberOf(a).Compare(numberOf(b)) }

// Channels lists those that ODLM tries, in its order: the entry's own, and then the highest fallback first.
func (e *Entry) Channels() []string {
	fallbacks := slices.Clone(e.FallbackChannels)
	slices.SortStableFunc(fallbacks, func(a, b string) int { return compareChannels(b, a) })
	return append([]string{e.Channel}, fallbacks...)
}

// RecordedChannels lists the channel that ODLM has noted on a Subscription for each request.
func RecordedChannels(sub *olm.Subscription) (channels []string) {
	for _, key := range slices.Sorted(maps.Keys(sub.Annotations)) {
		if strings.HasSuffix(key, ChannelAnnotationSuffix) && sub.Annotations[key] != "true" {
			channels = append(channels, sub.Annotations[key])
		}
	}
	return channels
}

// SharedChannel is where ODLM puts a Subscription: it stays while any request asks for its number, and otherwise goes to the lowest.
func SharedChannel(sub *olm.Subscription) string {
	asked := RecordedChannels(sub)
	if len(asked) == 0 || slices.ContainsFunc(asked, func(channel string) bool { return compareChannels(channel, sub.Spec.Channel) == 0 }) {
		return sub.Spec.Channel
	}
	return slices.MinFunc(asked, compareChannels)
}

// RecordedRequests lists, as NAMESPACE/NAME, those that ODLM has noted on a Subscription.
func RecordedRequests(sub *olm.Subscription) (requests []string) {
	for key := range sub.Annotations {
		// Of NAMESPACE.REQUEST.OPERAND, only an operand's name commonly holds a dot.
		if asker, ok := strings.CutSuffix(key, ChannelAnnotationSuffix); ok && strings.Contains(asker, ".") {
			requests = append(requests, strings.Join(strings.SplitN(asker, ".", 3)[:2], "/"))
		}
	}
	slices.Sort(requests)
	return slices.Compact(requests)
}
