package text

import (
	"html"
	"net/url"
	"regexp"
	"strings"
)

const masked = "xxxxx"

// Mask hides the passwords, tokens and keys that errors and logs often hold, and keeps the words around them.
// It runs on every string of every object, so each pattern waits for a cheap hint.
func Mask(s string) string {
	s = maskPlain(s)
	if strings.ContainsAny(s, `%\&`) {
		s = escapedWord.ReplaceAllStringFunc(s, maskEscaped)
	}
	return s
}

func maskPlain(s string) string {
	if strings.Contains(s, "PRIVATE KEY") {
		s = maskPrivateKeys(s)
	}
	if strings.Contains(s, "@") {
		s = urlPassword.ReplaceAllStringFunc(s, maskURLPassword)
	}
	for _, form := range forms {
		if containsAny(s, form.hints) {
			s = form.pattern.ReplaceAllStringFunc(s, form.mask)
		}
	}
	return maskNamedValues(s)
}

func containsAny(s string, hints []string) bool {
	for _, hint := range hints {
		if strings.Contains(s, hint) {
			return true
		}
	}
	return false
}

const escape = `%[0-9A-Fa-f]{2}|\\+u00[0-9A-Fa-f]{2}|\\+/|&(?:quot|apos|#\d\d);`

var (
	escapes     = regexp.MustCompile(escape)
	escapedWord = regexp.MustCompile(`[^\s"]*(?:` + escape + `)[^\s"]*`)
)

// maskEscaped returns a word without its URL, JSON or HTML escapes, if that shows a secret.
func maskEscaped(word string) string {
	plain := escapes.ReplaceAllStringFunc(word, func(escaped string) string {
		percent := strings.Replace(strings.TrimLeft(escaped, `\`), "u00", "%", 1)
		decoded, _ := url.PathUnescape(html.UnescapeString(percent)) // It fails only for &#37;, which is then lost.
		return decoded
	})
	if hidden := maskPlain(plain); hidden != plain {
		return hidden
	}
	return word
}

// lineBreak may be escaped, may have become a space, and may be followed by the kubelet's time.
const lineBreak = `(?:\s|\\+[rn]?)+(?:\d\S+Z )?`

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{20,}={0,2}`)
	lastOfKey = regexp.MustCompile(
		`((?:KEY-----|` + masked + `)` + lineBreak + `)[A-Za-z0-9+/=]+(` + lineBreak + `-----END)`)
)

// maskPrivateKeys goes by the look of the body, because an error may only mention the header, and a key may be cut off.
func maskPrivateKeys(s string) string {
	s = base64Run.ReplaceAllStringFunc(s, func(run string) string {
		const fullLine = 64
		if (len(run) >= fullLine || isRandom(run)) && run != strings.ToLower(run) {
			return masked
		}
		return run
	})
	return lastOfKey.ReplaceAllString(s, "${1}"+masked+"${2}")
}

var (
	// A password may hold any character, so it runs to the last @ of the word. A user's name may have an @ too.
	urlPassword = regexp.MustCompile(`(://[^\s/:"]*:)([^\s"]{1,256})(@[^\s"@]*)`)
	// In registry:5000/app@sha256:0a and app:v1@sha256:0a, nothing is a password.
	portAndPath = regexp.MustCompile(`^\d{1,5}[/,;?]`)
	digest      = regexp.MustCompile(`^@sha\d+:`)
)

func maskURLPassword(url string) string {
	m := urlPassword.FindStringSubmatch(url)
	user := m[1]
	password := m[2]
	host := m[3]
	switch {
	case portAndPath.MatchString(password):
		// The same word may hold a second URL.
		return user + urlPassword.ReplaceAllStringFunc(password+host, maskURLPassword)
	case digest.MatchString(host):
		// There may be a password before an earlier @.
		return urlPassword.ReplaceAllStringFunc(user+password, maskURLPassword) + host
	default:
		return user + masked + host
	}
}
