package demand

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/mod/semver"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

var channelNumber = regexp.MustCompile(`\bv?\d+(\.\d+)?(\.\d+)?\b`)

// numberOf is how ODLM tells channels apart. It compares numbers as text, so v4 is not v4.0.
// A number with no v, as in stable-5.8, is no valid version to ODLM.
func numberOf(channel string) string { return cmp.Or(channelNumber.FindString(channel), "v0.0.0") }

func compareNumbers(a, b string) int { return cmp.Or(semver.Compare(a, b), cmp.Compare(a, b)) }

// attempt is one channel that ODLM looks for in the catalogs, and the one that it then subscribes to.
type attempt struct{ lookedFor, subscribed string }

// attempts lists what ODLM tries: the entry's own channel, and then the fallbacks, the highest number first.
func attempts(entry *odlm.Entry) []attempt {
	// Of several fallbacks with one number, ODLM keeps only the last.
	fallbacks := map[string]string{}
	for _, channel := range entry.FallbackChannels {
		fallbacks[numberOf(channel)] = channel
	}
	all := []attempt{{entry.Channel, entry.Channel}}
	_, namesCatalog := entry.Catalog()
	for _, number := range slices.Backward(slices.SortedFunc(maps.Keys(fallbacks), compareNumbers)) {
		next := attempt{fallbacks[number], fallbacks[number]}
		if namesCatalog {
			// There ODLM looks for the bare number, so it never finds a channel such as stable-v1.22.
			next.lookedFor = number
		}
		all = append(all, next)
	}
	return all
}

// CanMove reports whether ODLM moves a Subscription from one channel to another, once no request asks for the first.
func CanMove(from, to string) bool {
	return to != "" && semver.IsValid(numberOf(to)) && (from == "" || numberOf(from) != numberOf(to))
}

// SharedChannel is where ODLM puts a Subscription.
// It stays while any request asks for its number, and otherwise goes to the lowest that is asked for.
func SharedChannel(sub *olm.Subscription) string {
	present := sub.Spec.Channel
	var asked []string
	for annotation, channel := range sub.Annotations {
		isRecord := strings.HasSuffix(annotation, odlm.ChannelAnnotationSuffix) && channel != firstVersionMark
		if !isRecord || !semver.IsValid(numberOf(channel)) {
			continue
		}
		if present != "" && numberOf(channel) == numberOf(present) {
			return present
		}
		asked = append(asked, channel)
	}
	if len(asked) == 0 {
		return present
	}
	lowest := slices.MinFunc(asked, func(a, b string) int {
		return cmp.Or(compareNumbers(numberOf(a), numberOf(b)), cmp.Compare(a, b))
	})
	return cmp.Or(lowest, present)
}

// NoOpChannel is what ODLM records for a no-op entry. It never asks for a later channel than the present one.
func NoOpChannel(present, chosen string) string {
	from := numberOf(present)
	to := numberOf(chosen)
	if semver.IsValid(from) && semver.IsValid(to) && semver.Compare(from, to) < 0 {
		return present
	}
	return chosen
}
