package logs

import (
	"cmp"
	"slices"
	"strings"
)

// A line's score is the sum of these. They were tuned on real logs: see docs/testing.md.
const (
	forSystemCause = 50
	forOwnCause    = 35
	forTrouble     = 10
	forName        = 8
	// forDepth goes to each further "Caused by".
	forDepth    = 3
	forCrash    = 30
	forSignOff  = -45
	forHarmless = -50
	// forLeadUp goes to a line of a low level just before an error.
	forLeadUp = 20
	// forFirst goes to the first of several errors in a row, because the others often follow from it.
	forFirst = 12
	// A container's own log ends with its failure, whose cause may come well before.
	// A shared log goes on, so an older error there may be over.
	forAge       = -1
	forSharedAge = -70
)

// near is how many entries before an error may belong to it.
const near = 3

var forSeverity = [...]int{plain: 0, warning: 5, unmarked: 25, failure: 30, fatal: 40}

type candidate struct {
	line  string
	score int
}

// ranked lists the lines of the last burst of errors, the most likely cause first.
func ranked(entries []*entry, focus Focus) (lines []string) {
	burst := lastBurst(entries, focus)
	perEntry := forAge
	if focus != (Focus{}) {
		perEntry = forSharedAge
	}
	telling := make([]bool, len(burst))
	for i, e := range burst {
		telling[i] = e.isTelling()
	}
	var candidates []candidate
	age := 0
	for i, e := range slices.Backward(burst) {
		base := forSeverity[e.severity] + age
		if focus == (Focus{}) || telling[i] {
			age += perEntry
		}
		if e.severity < unmarked && leadsToError(burst[i+1:]) {
			base += forLeadUp
		}
		if telling[i] && !slices.Contains(telling[max(i-near, 0):i], true) {
			base += forFirst
		}
		switch {
		case e.isTroubled():
			candidates = append(candidates, e.candidates(base)...)
		// Plain lines just before a plain error may say where it is, such as in which line of a file.
		case !e.hasLevel && len(burst)-i <= near && !burst[len(burst)-1].hasLevel:
			candidates = append(candidates, candidate{line: e.text})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for i, c := range candidates {
		if i == 0 || c.score >= 0 {
			lines = append(lines, c.line)
		}
	}
	return lines
}

// lastBurst is the entries from the first to the last of some troubled ones that are close together.
func lastBurst(entries []*entry, focus Focus) (burst []*entry) {
	const longest = 100
	widestGap := 15
	if focus != (Focus{}) {
		widestGap = 3
	}
	var between []*entry
	hasError := false
	for _, e := range slices.Backward(entries) {
		isClose := len(between) <= widestGap
		if len(burst) >= longest || (hasError && !isClose) {
			break
		}
		// A line of a low level counts only near the end, or near an error.
		if (e.severity == plain && !isClose) || !e.belongsTo(focus) {
			between = append(between, e)
			continue
		}
		if focus == (Focus{}) && len(burst) > 0 && isClose {
			burst = append(burst, between...)
		}
		burst = append(burst, e)
		between = nil
		hasError = hasError || e.isTelling() || (len(burst) > 1 && systemCauses.MatchString(e.text))
	}
	slices.Reverse(burst)
	return burst
}

// belongsTo leaves the low levels out of a shared log, because a healthy controller has much to say there.
func (e *entry) belongsTo(focus Focus) bool {
	return (focus == Focus{} || e.severity >= warning) && e.isTroubled() && focus.accepts(e)
}

func (e *entry) isTroubled() bool {
	return !e.dismissed && (e.severity >= warning || (soundsWrong(e.text) && !harmless.MatchString(e.text)))
}

// isTelling is true for an error that says something itself. Until one is found, the search goes on.
func (e *entry) isTelling() bool {
	return e.severity >= unmarked && slices.ContainsFunc(e.lines(), func(line string) bool {
		return !signOffs.MatchString(line) && !harmless.MatchString(line)
	})
}

func leadsToError(next []*entry) bool {
	return slices.ContainsFunc(next[:min(len(next), near)], func(e *entry) bool { return e.severity >= failure })
}

func (e *entry) lines() []string { return append([]string{e.text}, e.details...) }

func (e *entry) candidates(base int) (all []candidate) {
	const mostLines = 20
	lines := e.lines()
	for _, line := range lines[:min(len(lines), mostLines)] {
		if strings.HasPrefix(line, causedBy) {
			base += forDepth
		}
		if !routine.MatchString(line) {
			all = append(all, candidate{strings.TrimPrefix(line, "- "), base + scoreOf(line)})
		}
	}
	return all
}

// scoreOf goes by the words alone.
func scoreOf(line string) (score int) {
	switch {
	case systemCauses.MatchString(line):
		score = forSystemCause
	case signOffs.MatchString(line):
		return forSignOff
	case ownCauses.MatchString(line):
		score = forOwnCause
	case fewWords.MatchString(line):
	case troubleWords.MatchString(line), strings.HasPrefix(line, "- "):
		score = forTrouble
	}
	if namesThing.MatchString(line) {
		score += forName
	}
	if crashLine.MatchString(line) {
		score += forCrash
	}
	if harmless.MatchString(line) {
		score += forHarmless
	}
	return score
}
