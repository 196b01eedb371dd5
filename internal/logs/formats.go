package logs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	klogLine     = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ [^\]\s]+\] (.*)`)
	etcdLine     = regexp.MustCompile(`^([IWEC]) \| (.*)`)
	zapLine      = regexp.MustCompile(`^(?:\S+\t)?(?i:(debug|info|warn|error|dpanic|panic|fatal))\t(.*?)(?:\t(\{.*))?$`)
	logfmtField  = regexp.MustCompile(`\b(level|lvl|msg|err|error)=("(?:[^"\\]|\\.)*"|\S+)`)
	ansibleFatal = regexp.MustCompile(`^(?:fatal|failed): \[[^\]]*\].*? => (\{.*)`)
	ansibleStep  = regexp.MustCompile(`^(TASK \[|PLAY |task path: |(ok|changed|skipping): \[|\S+ +: ok=\d)`)
	// levelWord may follow a thread, a host or a time of any form. A level in small letters needs a mark.
	levelWord = regexp.MustCompile(`^.{0,60}?(?:\b(` + strings.ToUpper(levels) + `)\b|\[((?i:` + levels + `)) *\]` +
		`|(?:^| )((?i:info|warn|warning|notice)): )`)
	crashLine = regexp.MustCompile(`^(panic: |fatal error: |Exception in thread |Unhandled exception)`)
)

const levels = "trace|debug|info|log|note|notice|warn|warning|error|err|severe|fatal|panic|crit|critical|emerg"

func parseLine(line string) []*entry {
	if strings.HasPrefix(line, "{") {
		if entries := fromJSON(line); len(entries) > 0 {
			return entries
		}
	}
	if entries := fromLogfmt(line); len(entries) > 0 {
		return entries
	}
	if m := zapLine.FindStringSubmatch(line); m != nil {
		return withLevel(m[1], joined(m[2], gjson.Get(m[3], "error").String()))
	}
	return parsePlain(line)
}

func parsePlain(line string) []*entry {
	const longestParsed = 16 << 10
	line = line[:min(len(line), longestParsed)]
	if m := klogLine.FindStringSubmatch(line); m != nil {
		text, quoting := strings.CutSuffix(m[2], "=<")
		if quoting {
			text += ":"
		}
		return []*entry{{severity: severityOf(m[1]), hasLevel: true, text: text, quoting: quoting}}
	}
	if m := ansibleFatal.FindStringSubmatch(line); m != nil {
		why := joined(gjson.Get(m[1], "msg").String(), gjson.Get(m[1], "stderr").String())
		return []*entry{{severity: fatal, hasLevel: true, text: "Task failed: " + cmp.Or(why, m[1])}}
	}
	e := &entry{text: ownTime.ReplaceAllString(line, ""), hasLevel: true}
	etcd := etcdLine.FindStringSubmatch(e.text)
	level := levelWord.FindStringSubmatch(e.text)
	switch {
	case etcd != nil:
		e.severity = severityOf(etcd[1])
		e.text = etcd[2]
	case ansibleStep.MatchString(e.text):
		e.dismissed = true
	case crashLine.MatchString(e.text):
		e.severity = fatal
	case level != nil:
		e.severity = severityOf(cmp.Or(level[1:]...))
	case soundsWrong(e.text):
		e.severity = unmarked
		e.hasLevel = false
	default:
		e.hasLevel = false
	}
	return []*entry{e}
}

func fromJSON(line string) []*entry {
	first := func(paths ...string) string {
		for _, path := range paths {
			if value := gjson.Get(line, path); value.Type == gjson.String && value.Str != "" {
				return value.Str
			}
		}
		return ""
	}
	// A database's manager wraps the lines of the programs that it runs, all at level info.
	if first("pipe") != "" && !gjson.Get(line, "record").Exists() {
		return withLevel("", cmp.Or(strings.TrimSpace(first("msg")), "-"))
	}
	// MongoDB has s and attr, and IBM MQ and Liberty have loglevel.
	level := first("record.error_severity", "level", "severity", "loglevel", `log\.level`, "s")
	message := first("record.message", "msg", "message")
	cause := first("error.message", `error\.message`, "error", "err", "exception.message", "exception", "stack_trace",
		"attr.error.errmsg", "attr.error", "attr.message.msg", "attr.message", "attr.reason", "attr.exception")
	return withLevel(level, joined(message, cause))
}

func fromLogfmt(line string) []*entry {
	var level, message, cause string
	for _, m := range logfmtField.FindAllStringSubmatch(line, -1) {
		value := m[2]
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		switch m[1] {
		case "level", "lvl":
			level = value
		case "msg":
			message = value
		default:
			cause = value
		}
	}
	if level == "" {
		return nil
	}
	return withLevel(level, joined(message, cause))
}

// withLevel reads a field's text as a log of its own, because it may hold a list of errors, a stack trace,
// or a whole run of Ansible.
func withLevel(level, text string) []*entry {
	const mostKept = 10
	headline, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if headline == "" {
		return nil
	}
	first := &entry{severity: severityOf(level), hasLevel: level != "", text: strings.TrimSpace(headline)}
	if level == "" || ansibleStep.MatchString(headline) || ansibleFatal.MatchString(headline) {
		first = parsePlain(first.text)[0]
	}
	inner := parseAfter(first, rest)
	// Within one field, the next line belongs to the headline even if it is not indented.
	if first.awaitsCause() && len(inner) > 0 && !inner[0].dismissed {
		first.text += " " + inner[0].text
		first.details = inner[0].details
		inner = inner[1:]
	}
	inner = slices.DeleteFunc(inner, func(e *entry) bool {
		return e.severity < unmarked || e.dismissed
	})
	return append([]*entry{first}, inner[max(len(inner)-mostKept, 0):]...)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func severityOf(level string) severity {
	switch strings.ToLower(level) {
	case "w", "warn", "warning":
		return warning
	case "e", "err", "error", "severe":
		return failure
	case "f", "c", "fatal", "panic", "dpanic", "crit", "critical", "emerg":
		return fatal
	default:
		return plain
	}
}
