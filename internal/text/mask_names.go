package text

import (
	"regexp"
	"slices"
	"strings"
)

// secrecy is what a name says about its value.
type secrecy int

const (
	public secrecy = iota
	// ifRandom is for words such as "key", which most often lead to something harmless.
	ifRandom
	// unlessName is for words such as "secret", which in Kubernetes often lead to the name of an object.
	unlessName
	always
)

var (
	secretEndings = []string{
		"password", "passwd", "passphrase", "passcode", "pwd", "token", "bearer", "authorization",
		"storepass", "keypass", "requirepass", "masterauth", "dbpass", "bindpw", "rootpw", "sshpass",
	}
	keyKinds = []string{
		"api", "access", "secret", "private", "account", "entitlement", "license", "licence", "encryption", "signing",
		"master", "shared", "subscription", "auth", "session", "client", "hmac", "aes",
	}
	secretKinds = []string{"client", "api", "app", "jwt", "shared", "consumer", "cookie", "session", "hmac", "signing"}
	objectKinds = []string{"secret", "credential", "credentials", "creds", "entitlement"}
	randomNames = []string{"key", "auth", "signature", "sig", "basic", "cookie", "session", "salt", "pat"}
	// These may follow the word that decides, as in client-key-data.
	encodedNames = []string{"base64", "base", "b64", "data", "value", "hash", "string", "plain", "confirmation"}
)

func secrecyOf(name string) secrecy {
	name, last := lastWord(name)
	if slices.Contains(encodedNames, last) && name != "" {
		name, last = lastWord(name)
	}
	endsWith := func(words []string, s string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(s, word) })
	}
	// The kind is the word before, or the start of a name such as APIKEY.
	kind := func(ending string) string {
		_, before := lastWord(name)
		return before + strings.TrimSuffix(last, ending)
	}
	switch {
	case endsWith(secretEndings, last), last == "pw", last == "psw", last == "pass",
		strings.HasSuffix(last, "key") && endsWith(keyKinds, kind("key")),
		strings.HasSuffix(last, "secret") && endsWith(secretKinds, kind("secret")):
		return always
	case slices.Contains(objectKinds, last), last == "cookie" && name != "" && !strings.EqualFold(name, "set-"):
		return unlessName
	case slices.Contains(randomNames, last),
		strings.HasSuffix(last, "id") && endsWith([]string{"session", "secret"}, kind("id")):
		return ifRandom
	default:
		return public
	}
}

// lastWord splits DB_PASS2, dbPass and db.pass alike. The word is in lower case.
func lastWord(name string) (rest, word string) {
	name = strings.TrimRight(name, "0123456789_.-")
	start := len(name)
	for start > 0 && isLetter(name[start-1]) {
		start--
		if start > 0 && isUpper(name[start]) && isLetter(name[start-1]) &&
			(!isUpper(name[start-1]) || (start+1 < len(name) && !isUpper(name[start+1]))) {
			break
		}
	}
	return name[:start], strings.ToLower(name[start:])
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c) || ('a' <= c && c <= 'z') }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isOfName(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

// maskNamedValues finds each name such as password, and hides the value that follows it.
// It also hides a word that can only be a generated secret.
func maskNamedValues(s string) string {
	var out strings.Builder
	copied := 0
	// A label's value may be a generated hash, and a selector needs it.
	inText := strings.Contains(s, " ")
	for start := 0; start < len(s); {
		end := start
		for end < len(s) && isOfName(s[end]) {
			end++
		}
		if end > start && end < len(s) {
			if n := (named{s[:start], s[start:end], s[end:], secrecyOf(s[start:end])}); n.secrecy != public {
				if from, to := n.secret(); to > from {
					out.WriteString(s[copied:end+from] + masked)
					copied = end + to
					end = copied
				}
			}
		}
		if end > copied && inText && isGenerated(s[start:end]) && !isLabelledHarmless(s[:start]) {
			end += len(restOfBase64.FindString(s[end:]))
			out.WriteString(s[copied:start] + masked)
			copied = end
		}
		start = max(end, start+1)
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

var restOfBase64 = regexp.MustCompile(`^[+/][A-Za-z0-9+/]*=*`)

func isLabelledHarmless(before string) bool {
	const longest = 20
	_, label := lastWord(strings.TrimRight(before[max(len(before)-longest, 0):], `=: "'\`))
	return slices.Contains([]string{"hash", "sha", "id", "kid", "uid", "fingerprint", "etag"}, label)
}

// named is a name in its text.
type named struct {
	before, name, after string
	secrecy
}

const quote = `\\*["']`

var (
	// The forms of a pair, from the end of the name to the start of the value.
	environment = regexp.MustCompile(`^(?:` + quote + `)?(?:[\s,]|\\+n|: Invalid )+(?:` + quote + `)?[vV]alue(?:` +
		quote + `)? ?[:=] ?`)
	assignment = regexp.MustCompile(`^(?:` + quote + `)?\]? *(?::=|:-|=>|->|=) *`)
	colon      = regexp.MustCompile(`^(?:` + quote + `)? *: *(?:[|>]-?\n\s+)?`)
	element    = regexp.MustCompile(`^(?: [^<>\n]*|</\w+>\s*<value)?>([^<\n]+)</`)
	afterFlag  = regexp.MustCompile(`^(?:` + quote + `,? ?| +)`)
	inSentence = regexp.MustCompile(`^(?: (?:for|of) (?:user )?[^\s:]+| \w+ =)?(?: is| was| (?:set|reset) to)?:? ` +
		`|^` + quote + `, ?`)

	// A value may hold spaces in a Go struct, and in a connection string.
	restOfField   = regexp.MustCompile(`^((?: [\w-]+)+?)(?: [A-Z]\w*:|[\]}])`)
	restOfSetting = regexp.MustCompile(`^((?: [^\s;=]+){1,3});\w`)

	scheme = regexp.MustCompile(`^[A-Za-z][\w-]* `)
)

// secret returns the place of the value in n.after, or an empty one if that is no secret.
func (n named) secret() (from, to int) {
	v, given := n.value()
	switch {
	// Any other answer would have each name inside such a value read all of it again.
	case given && v.endless:
	case strings.HasSuffix(strings.ToLower(n.name), "authorization") && v.from > 0:
		return n.credential(v)
	case isPlaceholder(v.text) || !n.hides(v, given):
		return 0, 0
	}
	return v.from, v.from + len(v.text)
}

// value also tells whether the syntax makes it the name's value. If not, it may be the next word of a sentence.
func (n named) value() (v value, given bool) {
	const longestLead = 400
	lead := n.after[:min(len(n.after), longestLead)]
	isPath := strings.HasSuffix(n.before, "/") && !strings.HasSuffix(n.before, `\/`)
	if n.before != "" && strings.ContainsAny(n.before[len(n.before)-1:], "<:>") {
		if m := element.FindStringSubmatchIndex(lead); m != nil {
			return value{text: lead[m[2]:m[3]], from: m[2]}, true
		}
	}
	if found := environment.FindString(lead) + assignment.FindString(lead); found != "" {
		v = valueAt(n.after, len(found))
		if strings.HasSuffix(n.before, ";") {
			v.extend(lead, restOfSetting)
		}
		return v, v.quoted || !strings.HasSuffix(found, "= ") || !v.inProse
	}
	if found := colon.FindString(lead); found != "" && !isPath {
		v = valueAt(n.after, len(found))
		if !strings.HasSuffix(found, ":") {
			// In an error, a quoted name and a colon are followed by the cause.
			return v, v.quoted || (!v.inProse && !strings.ContainsAny(found, `"'`))
		}
		// Go prints a struct or a map so. An image, an address and a ServiceAccount look much the same.
		inBrackets := strings.ContainsAny(n.before[max(len(n.before)-longestLead, 0):], "{[")
		if n.secrecy == always {
			v.extend(lead, restOfField)
		}
		return v, v.quoted || v.endless || (inBrackets && !strings.HasSuffix(n.before, ":"))
	}
	isFlag := strings.HasPrefix(n.name, "-") || n.name == "requirepass" || n.name == "masterauth"
	inStruct := strings.HasSuffix(n.before, "{") && n.name == strings.ToUpper(n.name)
	if found := afterFlag.FindString(lead); found != "" && (isFlag || inStruct) {
		v = valueAt(n.after, len(found))
		if strings.HasPrefix(v.text, "-") {
			return value{}, false
		}
		return v, true
	}
	if found := inSentence.FindString(lead); found != "" && !isPath && n.secrecy != unlessName {
		v = valueAt(n.after, len(found))
		// An error quotes the name of a token or a key, and seldom that of a password.
		return v, v.quoted && strings.HasSuffix(strings.ToLower(n.name), "password") && !strings.Contains(found, ",")
	}
	return value{}, false
}

func (n named) hides(v value, given bool) bool {
	inQuery := strings.HasSuffix(n.before, "?") || strings.HasSuffix(n.before, "&")
	switch {
	case given && (n.secrecy == always || inQuery):
		return true
	case n.secrecy == ifRandom:
		_, afterName, _ := strings.Cut(v.text, "=")
		_, afterUser, _ := strings.Cut(v.text, ":")
		return (isRandom(v.text) || isRandom(afterName) || (n.name == "auth" && isChosen(afterUser))) &&
			(given || !v.quoted)
	case objectName.MatchString(v.text) && !isRandom(v.text):
		return false
	default:
		isSetting := n.name == strings.ToUpper(n.name) || strings.HasSuffix(n.name, ".credentials")
		return isChosen(v.text) || (given && isSetting)
	}
}

// credential keeps the scheme of an Authorization header, whichever it is.
func (n named) credential(v value) (from, to int) {
	rest := v.text
	if !v.quoted {
		rest = n.after[v.from:]
	}
	skipped := scheme.FindString(rest)
	if isRandom(strings.TrimSpace(skipped)) {
		skipped = ""
	}
	secret := valueAt(rest, len(skipped))
	isList := strings.Contains(strings.TrimRight(secret.text, "="), "=")
	if isList || v.quoted {
		line, _, _ := strings.Cut(rest[secret.from:], "\n")
		secret.text = line
	}
	usual := slices.Contains([]string{"basic ", "bearer "}, strings.ToLower(skipped))
	isSecret := isList || isChosen(secret.text) || (usual && !secret.inProse)
	if !isSecret || isPlaceholder(secret.text) {
		return 0, 0
	}
	return v.from + secret.from, v.from + secret.from + len(secret.text)
}
