package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

func hasExtension(name string, extensions ...string) bool {
	lower := strings.ToLower(name)
	return !strings.HasPrefix(path.Base(name), "._") && slices.ContainsFunc(extensions, func(extension string) bool {
		return strings.HasSuffix(lower, extension)
	})
}

// IsManifest goes by the name of a file.
func IsManifest(name string) bool { return hasExtension(name, ".yaml", ".yml", ".json") }

func isArchive(name string) bool {
	return hasExtension(name, ".tar", ".tar.gz", ".tgz", ".zip", ".yaml.gz", ".json.gz",
		".tar.xz", ".txz", ".tar.bz2", ".tar.zst", ".7z", ".rar")
}

var gatheredResource = regexp.MustCompile(`(?:^|/)namespaces/[^/]+/([^/]+)/([a-z]+)(?:\.yaml$|/)`)

// holdsUnreadKind avoids parsing a must-gather's ConfigMaps, Secrets, ReplicaSets and the like.
func holdsUnreadKind(name string) bool {
	m := gatheredResource.FindStringSubmatch(name)
	if m == nil || m[1] == "pods" || deferredKinds[m[2]] != (schema.GroupKind{}) {
		return false
	}
	return m[1] == "core" || !view.IsOperandKind(schema.GroupKind{Group: m[1]})
}

var (
	// neededFile matches the start of a file whose loss could change a verdict.
	neededFile = regexp.MustCompile(
		`(?m)apiVersion"?: *"?(operators\.coreos\.com|operator\.ibm\.com|opreq-status)/|^(- |  )?kind: ` +
			`(Pod|Deployment)(List)?\r?$|"kind": *"(Pod|Deployment)(List)?"`)
	// objectsInText matches the start of a .log or .txt file in which a script has saved objects.
	objectsInText = regexp.MustCompile(`(?m)^(- )?apiVersion: |^\{?\s*"apiVersion": *"`)
)

const peeked = 4 << 10

// readMember reads a file that the user did not name, and so may be anything.
func (in *Input) readMember(name string, r io.Reader, budget *expansion) error {
	slashed := filepath.ToSlash(name)
	switch {
	case path.Base(slashed) == timestampFile:
		in.readTimestamps(r)
		return nil
	case IsManifest(slashed) && holdsUnreadKind(slashed):
		text := Text(budget.limit(r))
		if start, _ := text.Peek(peeked); !hasKindThatIsRead(start) {
			return nil
		}
		return in.parseMember(name, text)
	case IsManifest(slashed):
		if shelf, ok := deferredShelf(slashed); ok && in.deferred.held < maxDeferredBytes {
			return in.putOff(shelf, name, budget.limit(r))
		}
		return in.parseMember(name, Text(budget.limit(r)))
	// A container's own log may quote objects, and is no record of the cluster.
	case hasExtension(slashed, ".log", ".txt") && !strings.Contains(slashed, "/logs/current") &&
		!strings.Contains(slashed, "/logs/previous"):
		text := Text(budget.limit(r))
		if start, _ := text.Peek(peeked); bytes.Contains(start, []byte("apiVersion")) && objectsInText.Match(start) {
			return in.parseText(name, text)
		}
	}
	in.PassedOver++
	return nil
}

// parseMember fails on a broken file only if diagnosis needs it.
func (in *Input) parseMember(name string, text *bufio.Reader) error {
	start, _ := text.Peek(peeked)
	switch {
	case isOtherJSON(start):
		return in.parseUpToBadText(name, text, func(error) { in.PassedOver++ })
	case neededFile.Match(start) && !isOtherYAML(start) && !bytes.Contains(start, []byte("{{ ")):
		return in.readManifests(name, text)
	default:
		return in.parseText(name, text)
	}
}

// isOtherJSON is true for the start of a file that names a kind only deep inside, or not at all.
// An Insights archive has hundreds, which mention Deployments and OLM's objects.
func isOtherJSON(start []byte) bool {
	start = bytes.TrimSpace(start)
	return jsonStart.Match(start) && !slices.ContainsFunc([]string{"", "0.", "items.0."}, func(at string) bool {
		return gjson.GetBytes(start, at+"apiVersion").Exists() || gjson.GetBytes(start, at+"kind").Exists()
	})
}

var (
	topKey  = regexp.MustCompile(`(?m)^\w+:`)
	topType = regexp.MustCompile(`(?m)^(- )?(apiVersion|kind|items):`)
)

// isOtherYAML is the same for YAML. Such a file gets a note of its own, because it may have lost its first lines.
func isOtherYAML(start []byte) bool { return topKey.Match(start) && !topType.Match(start) }

func (in *Input) parseText(name string, text *bufio.Reader) error {
	return in.parseUpToBadText(name, text, func(err error) { in.Skipped = append(in.Skipped, err.Error()) })
}

// parseUpToBadText takes the objects before the first error in the text, and gives that error to note.
func (in *Input) parseUpToBadText(name string, text *bufio.Reader, note func(error)) error {
	err := in.readManifests(name, text)
	if _, inText := errors.AsType[*lineError](err); inText {
		note(err)
		return nil
	}
	return err
}

const timestampFile = "timestamp"

// readTimestamps takes the latest of a must-gather's times, which are lines in Go's default format.
func (in *Input) readTimestamps(r io.Reader) {
	lines := bufio.NewScanner(io.LimitReader(r, 1<<20))
	for lines.Scan() {
		if fields := strings.Fields(lines.Text()); len(fields) >= 3 {
			if at, err := time.Parse("2006-01-02 15:04:05.999999999 -0700", strings.Join(fields[:3], " ")); err == nil {
				in.Taken = when.Latest(in.Taken, at)
			}
		}
	}
}
