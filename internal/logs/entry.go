package logs

import (
	"regexp"
	"strings"
)

type severity int

const (
	plain severity = iota
	warning
	// unmarked is a line that has no level, and sounds like an error.
	unmarked
	failure
	fatal
)

// entry is one message of a log, without its time, level and stack trace.
type entry struct {
	severity severity
	hasLevel bool
	text     string
	// details are the later lines that belong to it.
	details []string
	// raw has the fields that text leaves out, which may say what the entry is about.
	raw string
	// dismissed is set if the program itself says that the error does not matter.
	dismissed bool
	// quoting is set if a value of klog's follows, on lines of its own.
	quoting bool
}

const (
	timestamp = `\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{3}\b)?`
	causedBy  = "Caused by: "
)

var (
	// The kubelet's own time comes before each line of a must-gather's logs.
	kubeletTime = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) `)
	ownTime     = regexp.MustCompile(`^\[?` + timestamp + `\]?\s*(?:\[\d+\]:? )?`)
	colours     = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

	detailLine = regexp.MustCompile(`^\s*(?:- |` + causedBy + `|DETAIL: |HINT: )`)
	// noiseLine is a frame of a stack, a line of source code, or a flag in a command's help.
	noiseLine = regexp.MustCompile(
		`^(?:\s+(?:at |from |File "|raise |throw |return |/|-{1,2}\w|\.\.\. )|"at |goroutine \d|\[signal |created by ` +
			`|Traceback |(?:[\w.-]+/|main\.|runtime\.)[\w./@()*\[\]-]+(?:\(.*\))?$|panic\(.*\)$|\s*$` +
			`|\S+\s+at [\w.$/]+\()`)
	treeBranch    = regexp.MustCompile(`^[\s│]*[└├]─+ `)
	javaException = regexp.MustCompile(`^[a-z]+(\.\w+)+(Exception|Error)\b`)
	goFrame       = regexp.MustCompile(`^\t(\S+\.go:\d+)`)
)

// parse reads the lines of any of the usual loggers. One log often mixes several.
func parse(log string) []*entry { return appendEntries(nil, log, parseLine) }

// parseAfter reads the further lines of a message. Some become its details, and the others are returned.
func parseAfter(first *entry, lines string) []*entry {
	return appendEntries([]*entry{first}, lines, parsePlain)[1:]
}

func appendEntries(entries []*entry, log string, read func(line string) []*entry) []*entry {
	for line := range strings.Lines(log) {
		line = colours.ReplaceAllString(kubeletTime.ReplaceAllString(strings.TrimRight(line, "\r\n"), ""), "")
		if len(entries) > 0 && entries[len(entries)-1].continuesWith(ownTime.ReplaceAllString(line, "")) {
			continue
		}
		// A shell's trace repeats the script, with its arguments, and is not the program's output.
		line = strings.TrimSpace(line)
		if strings.Trim(line, "-=*") == "" || strings.HasPrefix(line, "+") {
			continue
		}
		for _, e := range read(line) {
			e.raw = line
			entries = append(entries, e)
		}
	}
	return entries
}

func (e *entry) continuesWith(line string) bool {
	trimmed := strings.TrimSpace(line)
	indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
	switch {
	case e.quoting && strings.HasPrefix(line, "\t"):
		e.text = e.text + " " + trimmed
		e.raw = e.raw + " " + line
	// opm draws its errors as a tree, with the cause at the end of a branch.
	case treeBranch.MatchString(line):
		e.text = e.text + " " + treeBranch.ReplaceAllString(line, "")
		e.raw = e.raw + " " + line
	case trimmed == "...ignoring":
		e.dismissed = true
	case detailLine.MatchString(line), e.severity == warning && javaException.MatchString(line):
		e.addDetail(trimmed)
	case goFrame.MatchString(line):
		// The first frame of the program's own code tells its vendor where to look.
		frame := goFrame.FindStringSubmatch(line)[1]
		if len(e.details) == 0 && crashLine.MatchString(e.text) && !strings.Contains(frame, "runtime") {
			e.details = []string{"at " + frame}
		}
	case noiseLine.MatchString(line):
	case !indented:
		return false
	case e.awaitsCause() && e.severity >= failure:
		e.text = e.text + " " + trimmed
	// Of the other lines that are indented, only a sentence can be a cause.
	case strings.Count(trimmed, " ") > 2 && soundsWrong(trimmed):
		e.addDetail(trimmed)
	}
	return true
}

// awaitsCause is true for a headline that leaves its cause to the next line, whatever words that has.
func (e *entry) awaitsCause() bool { return strings.HasSuffix(e.text, ":") && len(e.details) == 0 }

func (e *entry) addDetail(line string) {
	e.details = append(e.details, line)
	e.raw = e.raw + " " + line
	if !e.hasLevel && soundsWrong(line) {
		e.severity = unmarked
	}
}
