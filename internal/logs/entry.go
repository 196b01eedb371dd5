package logs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type severity int

const (
	plain severity = iota
	warning
	failure
	fatal
)

// entry is one message of a log, without its time, level and stack trace.
type entry struct {
	severity severity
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

const timestamp = `\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{3}\b)?`

var (
	// The kubelet's own time comes before each line of a must-gather's logs.
	kubeletTime = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) `)
	ownTime     = regexp.MustCompile(`^\[?` + timestamp + `\]?\s*(?:\[\d+\]:? )?`)
	colours     = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

	klogLine     = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ [^\]\s]+\] (.*)`)
	etcdLine     = regexp.MustCompile(`^([IWEC]) \| (.*)`)
	zapLine      = regexp.MustCompile(`^(?:\S+\t)?(?i:(debug|info|warn|error|dpanic|panic|fatal))\t(.*?)(?:\t(\{.*))?$`)
	logfmtField  = regexp.MustCompile(`\b(level|msg|err|error)=("(?:[^"\\]|\\.)*"|\S+)`)
	ansibleFatal = regexp.MustCompile(`^(?:fatal|failed): \[[^\]]*\].*? => (\{.*)`)
	levelWord    = regexp.MustCompile(
		`^(?:\[[^\]]*\] ?)?\[?(TRACE|DEBUG|INFO|LOG|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|PANIC|CRITICAL)\b`)
	crashLine    = regexp.MustCompile(`^(panic: |fatal error: |Exception in thread )`)
	troubleWords = regexp.MustCompile(
		`(?i)\b(error|failed|failure|fatal|cannot|can't|could not|unable to|denied|forbidden|refused|no such|not ` +
			`found|no space left|invalid|expired)\b|\w(Exception|Error)\b`)

	detailLine = regexp.MustCompile(`^\s*(?:- |Caused by: |DETAIL: |HINT: )`)
	stackLine  = regexp.MustCompile(
		`^(?:\s|goroutine \d|\[signal |created by |Traceback ` +
			`|(?:[\w.-]+/|main\.|runtime\.)[\w./@()*\[\]-]+(?:\(.*\))?$|panic\(.*\)$)`)
	goFrame = regexp.MustCompile(`^\t(\S+\.go:\d+)`)
)

// parse reads the lines of any of the usual loggers. One log often mixes several.
func parse(log string) (entries []*entry) {
	for line := range strings.Lines(log) {
		const longestParsed = 16 << 10
		line = strings.TrimRight(line[:min(len(line), longestParsed)], "\r\n")
		line = colours.ReplaceAllString(kubeletTime.ReplaceAllString(line, ""), "")
		if len(entries) > 0 && entries[len(entries)-1].continuesWith(ownTime.ReplaceAllString(line, "")) {
			continue
		}
		// A shell's trace repeats the script, with its arguments, and is not the program's output.
		line = strings.TrimSpace(line)
		if strings.Trim(line, "-=*") != "" && !strings.HasPrefix(line, "+") {
			e := parseLine(line)
			e.raw = line
			entries = append(entries, &e)
		}
	}
	return entries
}

func (e *entry) continuesWith(line string) bool {
	switch {
	case e.quoting && strings.HasPrefix(line, "\t"):
		e.text = e.text + " " + strings.TrimSpace(line)
		e.raw = e.raw + " " + line
	case strings.TrimSpace(line) == "...ignoring":
		e.dismissed = true
	case detailLine.MatchString(line):
		e.details = append(e.details, strings.TrimSpace(line))
		e.raw = e.raw + " " + line
	case !stackLine.MatchString(line):
		return false
	case len(e.details) == 0 && crashLine.MatchString(e.text):
		// The first frame of the program's own code tells its vendor where to look.
		if m := goFrame.FindStringSubmatch(line); m != nil && !strings.Contains(m[1], "runtime") {
			e.details = []string{"at " + m[1]}
		}
	}
	return true
}

func parseLine(line string) entry {
	if strings.HasPrefix(line, "{") {
		if e := fromJSON(line); e.text != "" {
			return e
		}
	}
	if m := klogLine.FindStringSubmatch(line); m != nil {
		text, quoting := strings.CutSuffix(m[2], "=<")
		if quoting {
			text += ":"
		}
		return entry{severity: severity(strings.Index("IWEF", m[1])), text: text, quoting: quoting}
	}
	if m := ansibleFatal.FindStringSubmatch(line); m != nil {
		return entry{
			severity: failure,
			text: "Task failed: " +
				cmp.Or(joined(gjson.Get(m[1], "msg").String(), gjson.Get(m[1], "stderr").String()), m[1]),
		}
	}
	if e := fromLogfmt(line); e.text != "" {
		return e
	}
	if m := zapLine.FindStringSubmatch(line); m != nil {
		return withError(severityOf(m[1]), m[2], gjson.Get(m[3], "error").String())
	}
	line = ownTime.ReplaceAllString(line, "")
	if m := etcdLine.FindStringSubmatch(line); m != nil {
		return entry{severity: severity(strings.Index("IWEC", m[1])), text: m[2]}
	}
	m := levelWord.FindStringSubmatch(line)
	switch {
	case m != nil:
		return entry{severity: severityOf(m[1]), text: line}
	case crashLine.MatchString(line):
		return entry{severity: fatal, text: line}
	case troubleWords.MatchString(line) && !strings.Contains(line, "failed=") && !strings.HasPrefix(line, "TASK ["):
		return entry{severity: failure, text: line}
	default:
		return entry{text: line}
	}
}

func fromJSON(line string) entry {
	first := func(paths ...string) (value string) {
		for _, path := range paths {
			value = cmp.Or(value, gjson.Get(line, path).String())
		}
		return value
	}
	// A database's manager wraps the lines of the programs that it runs, all at level info.
	if first("pipe") != "" && first("record") == "" {
		return parseLine(cmp.Or(strings.TrimLeft(strings.TrimSpace(first("msg")), "{"), "-"))
	}
	return withError(severityOf(first("record.error_severity", "level", "severity")),
		first("record.message", "msg", "message"), first("error.message", "error", "err", "exception.message"))
}

// withError keeps the lines of an error that is a list apart, as they are in a plain log.
func withError(level severity, message, cause string) entry {
	lines := strings.Split(strings.TrimSpace(cause), "\n")
	e := entry{severity: level, text: joined(message, lines[0])}
	for _, line := range lines[1:] {
		e.details = append(e.details, strings.TrimSpace(line))
	}
	return e
}

func fromLogfmt(line string) entry {
	var level, message, cause string
	for _, m := range logfmtField.FindAllStringSubmatch(line, -1) {
		value := m[2]
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		switch m[1] {
		case "level":
			level = value
		case "msg":
			message = value
		default:
			cause = value
		}
	}
	if level == "" {
		return entry{}
	}
	return withError(severityOf(level), message, cause)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func severityOf(level string) severity {
	switch strings.ToLower(level) {
	case "warn", "warning":
		return warning
	case "error", "severe":
		return failure
	case "fatal", "panic", "dpanic", "critical":
		return fatal
	default:
		return plain
	}
}
