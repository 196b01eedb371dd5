package text

import (
	"regexp"
	"strings"
)

const masked = "xxxxx"

var (
	// A password may hold any character, so it runs to the last @ of the word.
	urlPassword = regexp.MustCompile(`(://[^\s/:@"]*:)([^\s"]{1,256})(@[^\s"@]*)`)
	// In registry:5000/app@sha256:0a and app:v1@sha256:0a, nothing is a password.
	portAndPath = regexp.MustCompile(`^\d{1,5}[/,]`)
	digest      = regexp.MustCompile(`^@sha\d+:`)

	urlToken = regexp.MustCompile(`(https?://)[^\s/:@"?]{16,}@`)
	// Outside a query, secret=NAME or key=NAME is more often the name of an object.
	querySecret   = regexp.MustCompile(`(?i)([?&][\w.-]*(?:secret|key|signature|sig|credentials?|auth)=)[^\s&"'\\]+`)
	namedSecret   = regexp.MustCompile(`(?i)((?:password|passwd|pwd|token)=)(?:"[^"]*"|'[^']*'|[^\s&"'\\]+)`)
	authorization = regexp.MustCompile(`(?i)(authorization"?: ?\[?"?(?:bearer|basic) )[\w.~+/=-]+`)
)

// Mask hides the passwords and tokens that error messages often hold in a URL or a connection string.
func Mask(s string) string {
	if strings.Contains(s, "@") {
		s = urlPassword.ReplaceAllStringFunc(s, maskURLPassword)
		s = urlToken.ReplaceAllString(s, "${1}"+masked+"@")
	}
	if strings.Contains(s, "=") {
		s = querySecret.ReplaceAllString(s, "${1}"+masked)
		s = namedSecret.ReplaceAllString(s, "${1}"+masked)
	}
	if strings.Contains(s, "uthorization") {
		s = authorization.ReplaceAllString(s, "${1}"+masked)
	}
	return s
}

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

const secretName = `[\w.-]*(?:password|passwd|passphrase|pwd|token|api[_-]?key|access[_-]?key|secret[_-]?key|` +
	`client[_-]?secret|private[_-]?key)`

var (
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`)

	// Each of these keeps its first group, and hides the rest.
	logSecrets = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\s--?` + secretName + `[ =])(?:"[^"]*"|'[^']*'|[^\s-]\S*)`),
		regexp.MustCompile(`(?i)((?:^|[^/\w])` + secretName +
			`(?:\\?["']\s*[:=]>?|\s*=>?|:)\s*)(?:\\"[^"]*"|"(?:[^"\\]|\\.)*"|'[^']*')`),
		regexp.MustCompile(`(?i)(` + secretName + `=|\b\w+_secret=)[^\s&"']+`),
		// After "token:" an error often goes on in plain words, and a secret has more than letters.
		regexp.MustCompile(`(?i)((?:^|[^/\w])` + secretName + `(?: is|:| =) )(?:[a-z]*[^a-z\s:,.]\S*|\S+$)`),
		regexp.MustCompile(`(?i)(\b(?:password|identified by) )'[^']*'`),
		regexp.MustCompile(`(?i)(\bbearer )[\w.~+/=-]{12,}`),
		regexp.MustCompile(
			`()\b(?:eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|sha256~[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,})`),
	}
)

// MaskKeys hides private keys, which take many lines.
func MaskKeys(s string) string { return privateKey.ReplaceAllString(s, masked) }

// MaskLog is Mask for one line of a log. It hides more, at the cost of a harmless word now and then.
func MaskLog(line string) string {
	line = Mask(line)
	for _, secret := range logSecrets {
		line = secret.ReplaceAllString(line, "${1}"+masked)
	}
	return line
}
