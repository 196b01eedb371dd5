package text

import (
	"regexp"
	"strings"
)

// form is a place in which a secret stands with no name beside it. The pattern's only group is the secret.
type form struct {
	// hints are words of which the text must have one.
	hints   []string
	pattern *regexp.Regexp
	// fits, if set, must accept the secret.
	fits func(string) bool
}

func newForm(hints, pattern string, fits func(string) bool) form {
	return form{strings.Split(hints, "|"), regexp.MustCompile(pattern), fits}
}

func (f form) mask(match string) string {
	at := f.pattern.FindStringSubmatchIndex(match)
	if at == nil {
		return match
	}
	secret := strings.Trim(match[at[2]:at[3]], `"'\`)
	if isPlaceholder(secret) || (f.fits != nil && !f.fits(secret)) {
		return match
	}
	return match[:at[2]] + strings.Replace(match[at[2]:at[3]], secret, masked, 1) + match[at[3]:]
}

const (
	// nextArgument stands between two arguments, in a shell or in a list.
	nextArgument = `(?:\\*["'],? ?\\*["']| +)`
	argument     = `('[^'\n]*'|"[^"\n]*"|[^\s"'-][^\s"']*)`
)

// option is for a program that takes its password after a flag of one letter.
func option(hints, program, flag string) form {
	return newForm(hints, `\b(?:`+program+`)\b[^\n|;]*?[\s"']`+flag+argument, nil)
}

var forms = []form{
	option("mysql|maria", `mysql\w*|maria\w*`, `-p`),
	option("mongo|sshpass|login|rabbitmq", `mongo[a-z]*|sshpass|login|rabbitmqadmin`, `-p`+nextArgument),
	option("sqlcmd|bcp|isql|ipmitool", `sqlcmd|bcp|isql|ipmitool`, `-P`+nextArgument+`?`),
	newForm("-p", `[\s"'](?:-u|--user(?:name)?)[ =]\S+ -p `+argument, isChosen),
	option("-cli", `(?:redis|valkey)-cli`, `-a`+nextArgument),
	option("ldap", `(?:ids)?ldap[a-z]+`, `-w`+nextArgument),
	newForm("-u|-U|-creds", `(?:\bcurl\b[^\n|;]*?[\s"']-[uU]|--(?:proxy-)?user|-creds)(?:=|`+nextArgument+`)`+
		`["']?[^\s:"']+:([^\s"']*[^\s"'\d][^\s"']*)`, nil),
	newForm("htpasswd", `\bhtpasswd(?: -\w+)* -\w*b\w*(?: -\w+)*(?: \S*[./]\S*)? \w\S* `+argument, nil),
	newForm("-stdin", `\becho (?:-n )?`+argument+` ?\|[^\n|;]*-stdin\b`, nil),
	newForm("rabbitmqctl", `\b(?:add_user|change_password|authenticate_user) \S+ `+argument, nil),

	// Oracle, MySQL's Go driver, and an address with no scheme.
	newForm("sqlplus|rman|pdp|sqlldr",
		`\b(?:sqlplus|rman|impdp|expdp|sqlldr)\b[^\n|;/]*?[ ="'][\w#$]+/([^\s@/]+)`, nil),
	newForm("@", `(?:thin:|oci8?:|[\s="'])[\w#$]+/("[^"]+"|[^\s/"]+)@(?://|\(|[\w.-]+:\d{2,5}[/:])`, nil),
	newForm("@tcp|@unix|@(", `[\w.-]:([^\s"]+)@(?:tcp\d?|unix)?\(`, nil),
	newForm("@", `(?:^|[\s="'])[\w.-]+:([^\s/"']+)@[\w.-]+(?:\.\w+|:\d{2,5}\b)(?:[/\s"']|:[\d ]|$)`, isChosen),
	newForm("@", `https?://([^\s/:@"?]{16,})@`, isChosen),

	// SQL, and Db2's CONNECT.
	newForm("IDENTIFIED|identified", `(?i)\bidentified (?:with \w+ )?(?:by|as) (?:password |values )?`+
		`(\\*'[^'\n]*'|\\*"[^"\n]*"|[a-z]+[\d_#$][\w#$]*|\w+;)`, nil),
	newForm("USING|using", `(?i)\b(?:connect|attach) to \S+ user \S+ using `+argument, nil),

	// A variable of an environment whose value comes before its name, and the data of a Secret.
	newForm("value", `value\\*["']: ?\\*["']([^"']+)["'], ?\\*["']name\\*["']: ?\\*["'][\w.-]*`+
		`(?:PASS|PWD|SECRET|_KEY|(?i:password|token))\\*["']`, nil),
	newForm(`data:|data"|data\"|data'`, `: ?\\*["']?([A-Za-z0-9+/]{8,}={0,2})`, isEncoded),

	newForm("auth=(|Auth(", `[aA]uth=?\(['"][^'"]*['"], ?`+argument, nil),

	// Tokens that their makers mark.
	newForm("eyJ|LS0tLS1CRUdJTi", `\b((?:eyJ|LS0tLS1CRUdJTi)[\w+/=-]{12,}(?:\.[\w-]+)*)`, nil),
	newForm("sha256~|ghp_|gho_|ghs_|ghu_|ghr_|_pat_|glpat-|xox|hvs.|AKIA|ASIA|AIza|ya29.|npm_|hf_|sk-|_live_|AKCp|SG.",
		`\b((?:sha256~|gh[pousr]_|\w+_pat_|glpat-|xox[a-z]-|hvs\.|AKIA|ASIA|AIza|ya29\.|npm_|hf_|sk-|[rs]k_live_|`+
			`AKCp|SG\.)[\w.-]{16,})`,
		func(token string) bool { return !objectName.MatchString(token) && isChosen(token) }),
	newForm("hooks", `(?:hooks\.slack\.com/services|/api/webhooks)/[\w/]+/([\w-]{16,})`, nil),
}
