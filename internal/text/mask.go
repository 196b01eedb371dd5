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
	user, password, host := m[1], m[2], m[3]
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
