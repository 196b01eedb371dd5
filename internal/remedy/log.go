package remedy

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	forbidden = regexp.MustCompile(
		`User "([^"]+)" cannot (\w+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)
	mayNotUpdate = regexp.MustCompile(`No permission to update OperandRequest`)
	refused      = regexp.MustCompile(`admission webhook .* denied|\bis invalid: |exceeded quota|\bis forbidden: `)
)

// FromODLMsLog returns the step that ODLM's own error calls for. To wake ODLM would only repeat that error.
func FromODLMsLog(lines []string) (Step, bool) {
	const retries = " ODLM then tries again by itself, within 17 minutes."
	log := strings.Join(lines, " ")
	m := forbidden.FindStringSubmatch(log)
	switch {
	case m != nil:
		where := "in the whole cluster"
		if m[5] != "" {
			where = "in namespace " + m[5]
		}
		return byPerson("Give " + m[1] + " permission to " + m[2] + " " +
			schema.GroupResource{Group: m[4], Resource: m[3]}.String() + " " + where +
			". It may need more verbs on that resource." + retries), true
	case mayNotUpdate.MatchString(log):
		return byPerson("Give ODLM's ServiceAccount permission to update operandrequests and operandrequests/status " +
			"in the request's namespace. In a Cloud Pak, the NamespaceScope operator grants that."), true
	case refused.MatchString(log):
		return byPerson("Fix the value, or the policy that refuses it, as ODLM's log says." + retries), true
	default:
		return Step{}, false
	}
}
