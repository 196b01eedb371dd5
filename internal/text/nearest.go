package text

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the few candidates that are spelled most like name, the nearest first. It reorders candidates.
func Nearest(name string, candidates []string) []string {
	const shown, longestCompared = 3, 100
	name = name[:min(len(name), longestCompared)]
	distance := map[string]int{}
	for _, candidate := range candidates {
		distance[candidate] = levenshtein.ComputeDistance(name, candidate[:min(len(candidate), longestCompared)])
	}
	slices.SortFunc(candidates, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	candidates = slices.Compact(candidates)
	return candidates[:min(len(candidates), shown)]
}
