package dump

import (
	"strings"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// misspelledKind returns the kind that was clearly meant in a file that a person has edited.
// Otherwise the object would be taken for some operand, and missed without a message.
func misspelledKind(kind schema.GroupKind) string {
	plain := strings.TrimRight(norm.NFKC.String(kind.Kind), ".,;")
	for known := range view.KnownKinds() {
		if known.Group == kind.Group && known != kind && strings.EqualFold(known.Kind, plain) {
			return known.Kind
		}
	}
	return ""
}
