package dump

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// What follows is for files that a person or a script has edited since kubectl wrote them.

// misspelledKind returns the kind that was plainly meant. Taken for some
// operand, the object would be missed in silence.
func misspelledKind(kind schema.GroupKind) string {
	plain := strings.TrimRight(norm.NFKC.String(kind.Kind), ".,;")
	for known := range view.KnownKinds() {
		if known.Group == kind.Group && known != kind && strings.EqualFold(known.Kind, plain) {
			return known.Kind
		}
	}
	return ""
}

var looseTime = regexp.MustCompile(`"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d(?:\.\d+)?) ?(?:Z|([+-]\d\d):?(\d\d))"`)

// strictTime rewrites a match of looseTime as RFC 3339.
func strictTime(quoted []byte) []byte {
	m := looseTime.FindStringSubmatch(string(quoted))
	zone := "Z"
	if m[3] != "" {
		zone = m[3] + ":" + m[4]
	}
	return []byte(`"` + m[1] + "T" + m[2] + zone + `"`)
}
