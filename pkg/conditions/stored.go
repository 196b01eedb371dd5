package conditions

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"time"
	"unique"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Stored is what a writer must know of an OperandRequest's status. It keeps
// only a digest of what others wrote, because a patch never carries that.
type Stored struct {
	ours      []metav1.Condition
	positions []int
	total     int
	digest    uint64
	hasStatus bool
	hasList   bool
}

var digestSeed = maphash.MakeSeed()

// Read takes the JSON of an OperandRequest's status, which may be empty.
func Read(status []byte) Stored {
	root := gjson.ParseBytes(status)
	stored := Stored{hasStatus: root.IsObject()}
	var others maphash.Hash
	others.SetSeed(digestSeed)
	for key, value := range root.ForEach {
		if key.Str == "phase" {
			_, _ = others.WriteString(value.Raw) // A hash never fails.
		}
		if key.Str != "conditions" {
			continue
		}
		stored.hasList = value.IsArray()
		if !stored.hasList {
			continue
		}
		for _, entry := range value.ForEach {
			if slices.Contains(types, entry.Get("type").Str) {
				stored.ours = append(stored.ours, readCondition(entry))
				stored.positions = append(stored.positions, stored.total)
			} else {
				_, _ = others.WriteString(entry.Raw)
			}
			stored.total++
		}
	}
	stored.digest = others.Sum64()
	return stored
}

// The strings are interned, so that they do not pin the whole status in memory, and requests share them.
func readCondition(entry gjson.Result) metav1.Condition {
	field := func(name string) string { return unique.Make(entry.Get(name).Str).Value() }
	condition := metav1.Condition{
		Type:    field("type"),
		Status:  metav1.ConditionStatus(field("status")),
		Reason:  field("reason"),
		Message: field("message"),
	}
	if at, err := time.Parse(time.RFC3339, field("lastTransitionTime")); err == nil {
		condition.LastTransitionTime = metav1.NewTime(at)
	}
	return condition
}

// Ours returns the entries of our eight types, as stored. Do not change them.
func (s Stored) Ours() []metav1.Condition { return s.ours }

// Others returns how many conditions are not ours, and a digest of those and of the phase.
// It changes when ODLM writes, and not when IBM's licensing operator adds a member.
// Digests compare only within one process.
func (s Stored) Others() (count int, digest uint64) { return s.total - len(s.ours), s.digest }

// Differs reports whether storing want would change anything that matters.
// Being last matters only until the request is Available: `kubectl get -o wide`
// shows the last entry.
func (s Stored) Differs(want []metav1.Condition) bool {
	same := slices.EqualFunc(s.ours, want, func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason &&
			a.Message == b.Message && !a.LastTransitionTime.IsZero()
	})
	if !same || len(want) == 0 {
		return !same
	}
	last := want[len(want)-1]
	available := last.Type == Available && last.Status == metav1.ConditionTrue
	return !available && s.positions[0] != s.total-len(want)
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Patch returns a JSON Patch for the status subresource that removes our
// entries and appends want. The server answers it with a conflict unless the
// object is still at resourceVersion, which must be the one that was read.
func (s Stored) Patch(resourceVersion string, want []metav1.Condition) ([]byte, error) {
	const list = "/status/conditions"
	patch := []operation{{"replace", "/metadata/resourceVersion", resourceVersion}}
	if !s.hasStatus {
		patch = append(patch, operation{"add", "/status", struct{}{}})
	}
	if !s.hasList {
		patch = append(patch, operation{"add", list, []metav1.Condition{}})
	}
	for _, position := range slices.Backward(s.positions) {
		patch = append(patch, operation{Op: "remove", Path: fmt.Sprintf("%s/%d", list, position)})
	}
	for _, condition := range want {
		patch = append(patch, operation{"add", list + "/-", condition})
	}
	return json.Marshal(patch)
}
