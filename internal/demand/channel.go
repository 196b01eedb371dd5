package demand

import (
	"regexp"
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

var channelNumber = regexp.MustCompile(`\bv?\d+(\.\d+)?(\.\d+)?\b`)

// numberOf is how ODLM orders channels. One with no number comes first.
func numberOf(channel string) semver.Version {
	number, _ := semver.ParseTolerant(channelNumber.FindString(channel)) // No number is zero.
	return number
}

func compareChannels(a, b string) int { return numberOf(a).Compare(numberOf(b)) }

// channelsOf lists those that ODLM tries, in its order: the entry's own, and then the highest fallback first.
func channelsOf(e *odlm.Entry) []string {
	fallbacks := slices.Clone(e.FallbackChannels)
	slices.SortStableFunc(fallbacks, func(a, b string) int { return compareChannels(b, a) })
	return append([]string{e.Channel}, fallbacks...)
}

// SharedChannel is where ODLM puts a Subscription: it stays while any request asks for its number, and otherwise goes to the lowest.
func SharedChannel(sub *olm.Subscription) string {
	var asked []string
	for _, record := range Records(sub) {
		if record.Channel != firstVersionMark {
			asked = append(asked, record.Channel)
		}
	}
	if len(asked) == 0 || slices.ContainsFunc(asked, func(channel string) bool { return compareChannels(channel, sub.Spec.Channel) == 0 }) {
		return sub.Spec.Channel
	}
	return slices.MinFunc(asked, compareChannels)
}
