// Package dump reads clusters from files, as people save them, and writes the
// dumps of `kubectl opreq dump`. Everything is streamed, and nothing is unpacked to disk.
package dump

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// The limits that docs/plugin.md states.
const (
	maxObjectBytes = 8 << 20
	// A parser needs far more time and memory for each value than for each byte. No real object has a third of this.
	maxValues = 400_000
	maxDepth  = 200
	// A YAML list is parsed in batches of items, and an alias reaches back only within its batch.
	batchBytes = 1 << 20
	// The items of a typed list may leave out their kind, and are held until the list gives it.
	maxUntypedBytes = 128 << 20
	// No file system allows a longer path.
	maxNameBytes    = 4096
	maxArchiveBytes = 32 << 30
	// An archive may be inside this many others.
	maxArchiveDepth  = 2
	maxInnerZipBytes = 64 << 20
	// Files that are put off are held compressed, up to this size in all. Further ones are parsed at once.
	maxDeferredBytes = 128 << 20
	// The ends of an archive's logs are held compressed, up to this size in all.
	maxLogBytes = 96 << 20
	// The manifests in an archive may be this many times its size, after the first freeExpansion bytes.
	maxExpansion  = 200
	freeExpansion = 64 << 20
)

// lineError is a fault at one line of a file.
type lineError struct {
	line  int
	cause string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.cause) }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

func tooLarge(line int) error {
	return errorAt(line, "an object is larger than the limit of %d MiB", maxObjectBytes>>20)
}

// valuesIn is an upper bound that needs no parser.
func valuesIn(text []byte) (count int) {
	for _, separator := range []string{",", "\n", "[", "{", "- ", "-\t", "? ", "?\t"} {
		count += bytes.Count(text, []byte(separator))
	}
	return count
}

func tooManyValues(line int) error {
	return errorAt(line, "an object has more than the limit of %d lines, commas, dashes and brackets", maxValues)
}

func tooDeep(line int) error {
	return errorAt(line, "values are nested deeper than the limit of %d levels", maxDepth)
}

func deeperThan(value gjson.Result, levels int) bool {
	// Most values have too few brackets to need a closer look.
	if value.Type != gjson.JSON || strings.Count(value.Raw, "{")+strings.Count(value.Raw, "[") <= levels {
		return false
	}
	for _, inner := range value.ForEach {
		if levels <= 1 && inner.Type == gjson.JSON || deeperThan(inner, levels-1) {
			return true
		}
	}
	return false
}
