package text

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// value is what follows a name.
type value struct {
	text   string
	from   int
	quoted bool
	// inProse is set if it looks like the first word of a sentence.
	inProse bool
	// endless is set if it is far longer than any word or name.
	endless bool
}

var (
	// A value may be the only one of a list, or have its type before its quote.
	opening = regexp.MustCompile(`^(?:\[\]string\{|\[ ?|[bruNE]|\w+\(|(?:\(\w+=?\d*\) )+)?(\\*["'` + "`" + `])|^\[`)
	// A password may hold any of these marks, so each ends it only before a space or the next pair.
	unquotedEnd = regexp.MustCompile(
		`\s|\\+["'nrt]|["'](?:[\s,:;)\]}]|$)|[,;&](?:[\w.%-]+(?: \w+)?[=:]|[\s"'}]|$)|[)\]}]+(?:[\s,:;"'\\]|$)`)
	sentenceGoesOn = regexp.MustCompile(`^ [a-z]+: |^,? +(?:[^\s=:]+(?:\s|$)|["'(]|\S+://)`)
	inBraces       = regexp.MustCompile(`^\{[^\s}]+\}(?:;|$)`)
)

func valueAt(s string, from int) value {
	// Looking further from each name would take time by the square of the text's length.
	const lookAhead = 160
	ahead := func() string { return s[from:min(len(s), from+lookAhead)] }
	if m := opening.FindStringSubmatch(ahead()); m != nil {
		from += len(m[0])
		if m[1] != "" {
			text, _, _ := strings.Cut(s[from:from+closingQuote(s[from:], m[1])], "\n")
			return value{text: text, from: from, quoted: true}
		}
	}
	v := value{text: s[from:], from: from}
	if braced := inBraces.FindString(ahead()); braced != "" {
		v.text = strings.TrimSuffix(braced, ";")
	} else if end := unquotedEnd.FindStringIndex(ahead()); end != nil {
		v.text = v.text[:end[0]]
	} else if len(v.text) > lookAhead {
		v.endless = true
		if end := unquotedEnd.FindStringIndex(v.text); end != nil {
			v.text = v.text[:end[0]]
		}
	}
	from += len(v.text)
	v.inProse = strings.HasSuffix(v.text, ":") || sentenceGoesOn.MatchString(ahead())
	return v
}

// extend adds the first group of the pattern, if that matches right after a value that has no quotes.
func (v *value) extend(s string, pattern *regexp.Regexp) {
	if m := pattern.FindStringSubmatch(s[min(v.from+len(v.text), len(s)):]); m != nil && v.text != "" && !v.quoted {
		v.text += m[1]
	}
}

// closingQuote passes over a quote that is escaped more deeply than the opening one.
func closingQuote(s, opened string) int {
	for from := 0; ; {
		i := strings.Index(s[from:], opened)
		if i < 0 {
			return len(s)
		}
		from += i
		backslashes := from - len(strings.TrimRight(s[:from], `\`))
		if backslashes%(2*len(opened)) == 0 {
			return from
		}
		from += len(opened)
	}
}

var (
	// These say what is wrong with a secret, or stand in its place.
	plainWords = strings.Fields(`a an and are argument as at bad basic bearer blank but cannot command credentials
		denied disabled does empty enabled eof error expired failed false field file flag for forbidden found from has
		hidden in incorrect invalid is mandatory masked mismatch missing must needed needs nil no none not null ok on
		option optional or present provided redacted refused rejected required requires revoked set should string
		the timeout to token true unauthenticated unauthorized unavailable undefined unknown unset value was when with
		wrong yes`)
	standIn = regexp.MustCompile(`^(?:[*x.#]+|\d{1,3}|<[^<>]*>?|\$\{?\(?[A-Z_]+\)?\}?|\$[{(].*|\{\{.*|%[sqv]|` +
		`[{(\[]|\{["'\\].*|&?(?:map\[|[\w.*]+\{|\{\w+:).*|\(\*.*|0x[0-9a-f]{1,12}|SHA256:.*|` +
		`(?:\w+://|\.{0,2}/)[a-z0-9_./:-]*)$`)
	objectName  = regexp.MustCompile(`^[a-z][a-z0-9]*(?:[-./][a-z0-9]+)+[.:]?$`)
	errorCode   = regexp.MustCompile(`^(?:[A-Z]+-?\d{3,}[A-Z]?|[A-Z_]+|.*:)$`)
	hexadecimal = regexp.MustCompile(`^[0-9a-fA-F-]{20,}$`)
)

// isPlaceholder is true for a value that gives no secret away.
func isPlaceholder(s string) bool {
	return s == "" || standIn.MatchString(s) || slices.Contains(plainWords, strings.ToLower(strings.Trim(s, "<>().:!")))
}

// isChosen is true for what a person may choose as a password, and nobody would write in a sentence.
func isChosen(s string) bool {
	const shortest = 6
	return isRandom(s) || (len(s) >= shortest && strings.ContainsAny(s, "0123456789!@#$%^&*+") &&
		!strings.ContainsAny(s, " /") && !errorCode.MatchString(s) && strings.ToLower(s) != strings.ToUpper(s))
}

// isRandom is true for what a program has generated: it often changes between digits, capitals and small letters.
func isRandom(s string) bool {
	const shortest = 12
	if len(s) < shortest || strings.Contains(s, " ") {
		return false
	}
	if hexadecimal.MatchString(s) || isEncoded(s) {
		return true
	}
	return shareOfChanges(s) >= 0.4 && !objectName.MatchString(s)
}

// isGenerated is stricter than isRandom, because it needs no name. No object's name and no digest has capitals.
func isGenerated(s string) bool {
	const shortest = 20
	return len(s) >= shortest && s != strings.ToLower(s) && s != strings.ToUpper(s) && !strings.Contains(s, ".") &&
		strings.ContainsAny(s, "0123456789") && shareOfChanges(s) >= 0.5
}

func shareOfChanges(s string) float64 {
	changes := 0
	for i := 1; i < len(s); i++ {
		if isDigit(s[i]) != isDigit(s[i-1]) || isUpper(s[i]) != isUpper(s[i-1]) {
			changes++
		}
	}
	return float64(changes) / float64(len(s))
}

// isEncoded is true for text in base64, as Kubernetes stores a secret.
func isEncoded(s string) bool {
	decoded, err := base64.StdEncoding.DecodeString(s)
	return err == nil && !slices.ContainsFunc(bytes.TrimSpace(decoded), func(c byte) bool { return c < ' ' || c > '~' })
}
