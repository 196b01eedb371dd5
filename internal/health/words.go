package health

import (
	"regexp"
	"slices"
	"strings"
)

func mainField(field string) bool {
	return slices.Contains([]string{"phase", "state", "status", "health", "ready"}, field)
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

const goodWords = `ready|true|running|healthy|available|active|green|success|successful|succeeded|complete|` +
	`completed|installed|deployed|initialized|provisioned|reconciled|bound|online`

const workWords = `in ?progress|progressing|creating|initializing|installing|provisioning|deploying|starting|` +
	`setting up|updating|upgrading|applying|migrating|reconciling|restoring|restarting|stopping`

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	nonLetter = regexp.MustCompile(`[^a-z]+`)

	failureWords = regexp.MustCompile(`\b(fail|failed|failing|failure|failures|err|error|errors|errored|invalid|` +
		`exception|red|crashed|unrecoverable|unable to|cannot)\b`)
	noFailure    = regexp.MustCompile(`\b(no|not|without) (\w+ )?(failed|failing|failures?|errors?)\b`)
	failover     = regexp.MustCompile(`\bfail(ing)? over\b`)
	waitingWords = regexp.MustCompile(`\b((not |not yet |not|un|in)(` + goodWords +
		`)|false|degraded|pending|waiting|unknown|blocked|offline|` + workWords + `)\b`)
	workingWords = regexp.MustCompile(`\b(` + workWords + `)\b`)
	readyWords   = regexp.MustCompile(`\b(` + goodWords + `)\b`)
	pausedWords  = regexp.MustCompile(`^(paused|stopped|suspended|hibernated|(in )?maintenance)$`)
	zeroCount    = regexp.MustCompile(`(?i)\b(?:0|zero) (err|fail)`)
	negation     = regexp.MustCompile(`\b(no|not)\b`)
	// A state that is a sentence with a "not" in it is a complaint. NotRequired is no sentence.
	complaint = regexp.MustCompile(`(?i)\w not \w`)
)

// spaced turns "DEPLOYED_NOT_READY" and "UpdateFailed" into plain lower-case words.
func spaced(s string) string {
	return nonLetter.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(s, "$1 $2")), " ")
}

// classify says what a phase or reason means. Words that it does not know mean nothing.
func classify(phrase string) State {
	complains := complaint.MatchString(phrase)
	phrase = noFailure.ReplaceAllString(spaced(zeroCount.ReplaceAllString(phrase, "no $1")), "")
	phrase = failover.ReplaceAllString(phrase, "in progress")
	switch {
	case failureWords.MatchString(phrase):
		return Failed
	case pausedWords.MatchString(phrase):
		return Paused
	case waitingWords.MatchString(phrase), complains:
		return NotReady
	case readyWords.MatchString(phrase) && !negation.MatchString(phrase):
		return Ready
	default:
		return Silent
	}
}

// namesWork reports whether a message names an operation that is under way.
func namesWork(message string) bool { return workingWords.MatchString(spaced(message)) }
