// Package logs chooses the few lines of a container's log that say why it fails.
package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/text"
)

const (
	// TailBytes is how much of a log's end is looked at.
	TailBytes = 64 << 10
	maxLines  = 5
	maxLine   = 500
)

// Focus selects the entries of a log that many objects share. Its zero value is for a container's own log.
type Focus struct {
	// Name may be empty, for all that is in the namespace.
	Namespace string `json:"namespace"`
	Name      string `json:"name,omitempty"`
	// Unnamed also accepts the entries that name no object.
	Unnamed bool `json:"unnamed,omitempty"`
}

var (
	// harmless errors are a part of normal work, or of any shutdown.
	harmless = regexp.MustCompile(
		`(?i)object has been modified|context canceled|will (retry|try again)|retrying|\byet\b|system is (starting ` +
			`up|shutting down)|` +
			`not yet accepting|TLS handshake error|error received after stop sequence|\b(no|0) ` +
			`(errors?|failures?)\b|^Usage:`)
	// empty errors say only that an earlier one has happened.
	empty = regexp.MustCompile(
		`(?i)(exit (status|code):? \d+|exited with( exit)? code \d+|event runner on failed|(has|have) ` +
			`failed|playbook failure|terminated|shutting down)\.?$`)
	// stopsAll are the errors of a controller that hold up every object.
	stopsAll = regexp.MustCompile(
		`(?i)^panic: |No permission to update|leader election|failed to (list|watch) |problem running ` +
			`manager|unable to start`)

	namesObject = regexp.MustCompile(`"namespace": ?"[^"]|\bnamespace=\S`)
	finished    = regexp.MustCompile(`Finished reconciling (OperandRequest|NamespaceScope): \S+$`)
	digits      = regexp.MustCompile(`\d+`)
	noErrors    = regexp.MustCompile(`(?i)\b(no|0) (error|failed|failure)|(errors?|failed|failures?)[:=] ?0\b`)
	wrapsOnly   = regexp.MustCompile(`^- the following errors occurred:$`)
)

// Choose returns at most five lines, masked and safe to print. The first is the best.
// With none that fits, a container's own log gives its last two, the last first.
func Choose(log []byte, focus Focus) (lines []string) {
	entries := parse(text.Mask(string(Last(log))))
	chosen := deciding(slices.DeleteFunc(slices.Clone(focus.sinceSuccess(entries)), func(e *entry) bool {
		return !focus.accepts(e)
	}))
	if len(chosen) == 0 && focus == (Focus{}) {
		chosen = entries[max(len(entries)-2, 0):]
		slices.Reverse(chosen)
	}
	for _, e := range chosen {
		for _, line := range e.lines() {
			line = text.CutMiddle(text.Clean(text.Mask(strings.Join(strings.Fields(line), " "))), maxLine)
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines[:min(len(lines), maxLines)]
}

// lines puts the cause first. In a Java trace that is the last of the details, and in ODLM's list of errors the first.
func (e *entry) lines() []string {
	details := slices.DeleteFunc(slices.Clone(e.details), wrapsOnly.MatchString)
	last := len(details) - 1
	switch {
	case last >= 0 && strings.HasPrefix(details[last], "Caused by: "):
		return []string{details[last], e.text}
	case last >= 0 && strings.HasPrefix(details[0], "- "):
		for i := range details {
			details[i] = strings.TrimPrefix(details[i], "- ")
		}
		return append(details[:min(len(details), maxLines-1)], e.text)
	default:
		return append([]string{e.text}, details...)
	}
}

// sinceSuccess leaves out all that one of IBM's operators logged before it last finished a reconcile of the object.
// Those errors are over.
func (f Focus) sinceSuccess(entries []*entry) []*entry {
	object := ": " + f.Namespace + "/" + f.Name
	for i, e := range slices.Backward(entries) {
		if strings.HasSuffix(e.text, object) && finished.MatchString(e.text) {
			return entries[i+1:]
		}
	}
	return entries
}

func (f Focus) accepts(e *entry) bool {
	return f == Focus{} || stopsAll.MatchString(e.text) || (f.Unnamed && !namesObject.MatchString(e.raw)) ||
		f.isNamedIn(e)
}

func (f Focus) isNamedIn(e *entry) bool {
	words := strings.FieldsFunc(e.raw, func(r rune) bool { return strings.ContainsRune(" \t\"\\:,=(){}", r) })
	inNamespace := slices.ContainsFunc(words, func(word string) bool {
		return word == f.Namespace || (f.Name == "" && strings.HasPrefix(word, f.Namespace+"/"))
	})
	return slices.Contains(words, f.Namespace+"/"+f.Name) ||
		(inNamespace && (f.Name == "" || slices.Contains(words, f.Name)))
}

// deciding takes the last error that says something, unless a fatal one came just before.
// The errors next to it follow, because they may be its steps.
func deciding(entries []*entry) []*entry {
	const shutdownEntries = 20
	matters := func(e *entry) bool { return !e.dismissed && !harmless.MatchString(e.text+strings.Join(e.details, " ")) }
	informs := func(e *entry) bool { return matters(e) && (len(e.details) > 0 || !empty.MatchString(e.text)) }
	for _, rule := range []struct {
		among int
		fits  func(*entry) bool
	}{
		{shutdownEntries, func(e *entry) bool { return e.severity == fatal && informs(e) }},
		{len(entries), func(e *entry) bool { return e.severity >= failure && informs(e) }},
		{len(entries), func(e *entry) bool { return e.severity >= warning && informs(e) }},
		{len(entries), func(e *entry) bool {
			return e.severity >= failure && !e.dismissed && !strings.Contains(e.raw, "has been modified")
		}},
	} {
		for i := len(entries) - 1; i >= max(len(entries)-rule.among, 0); i-- {
			if !rule.fits(entries[i]) {
				continue
			}
			chosen := []*entry{entries[i]}
			for i--; i >= 0 && len(chosen) < maxLines && entries[i].severity >= failure && informs(entries[i]); i-- {
				if !repeats(chosen[0], entries[i]) {
					chosen = append(chosen, entries[i])
				}
			}
			return chosen
		}
	}
	return nil
}

// repeats is for a controller, which logs an error and then returns it to a framework that logs it again.
func repeats(later, earlier *entry) bool {
	return strings.Contains(strings.Join(later.lines(), " "), earlier.lines()[0])
}

// endsInRepeats reports whether the last entries are the same error, at any level. Its numbers may change.
func endsInRepeats(log []byte) bool {
	const tries = 5
	entries := parse(string(log))
	var last []string
	for _, e := range entries[max(len(entries)-tries, 0):] {
		if troubleWords.MatchString(noErrors.ReplaceAllString(e.text, "")) {
			last = append(last, digits.ReplaceAllString(e.text, ""))
		}
	}
	return len(last) == tries && len(slices.Compact(last)) == 1
}
