package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// describe adds all else that a troubled operand says, because the field that decides often has the same words
// for every fault.
func (s Status) describe(decided string, conditions []Condition) string {
	said := []string{decided}
	if progress := s.progress(); progress != "" {
		said = []string{"progress is " + progress, decided}
	}
	add := func(words string) {
		if !slices.ContainsFunc(said, func(earlier string) bool { return strings.Contains(earlier, words) }) {
			said = append(said, words)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(s.Progress)) {
		add(s.Progress[field])
	}
	for _, c := range conditions {
		// A type that is False may be good news, such as HasErrors. Only its reason tells.
		if classify(c.Reason) == Failed || conditionsAssessment([]Condition{c}).State > Paused {
			add(c.assessment(NotReady).Message)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(s.Words)) {
		word := s.Words[field]
		if field == "phase" || field == "state" || (s.progress() != "" && classify(word) > Ready) {
			add(field + " is " + word)
		}
	}
	add(cmp.Or(s.PhaseReason, s.Reason))
	add(s.Message)
	for i := range len(said) - 1 {
		said[i] = strings.TrimSuffix(said[i], ".")
	}
	return strings.Join(said, "; ")
}

func (s Status) progress() string { return cmp.Or(s.Progress[progressField], s.Progress["Progress"]) }
