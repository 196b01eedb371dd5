package dump

import (
	"errors"
	"io"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// EachObject passes on every object of one text, whole, with the limits that Load has.
// Unlike Load it passes over no line, because the text is meant for `kubectl apply`.
func EachObject(name string, r io.Reader, take func(kind schema.GroupVersionKind, raw []byte) error) error {
	in := &Input{take: take}
	if err := in.readManifests(name, Text(r)); err != nil {
		return err
	}
	if len(in.Skipped) > 0 {
		return errors.New(in.Skipped[0])
	}
	return nil
}

// CheckLimits refuses a YAML text that would be too large for a parser with no limits of its own.
func CheckLimits(text []byte) error {
	if aliasesExpandTooFar(text) {
		return errAliases
	}
	return nil
}

func (in *Input) passOn(kind schema.GroupVersionKind, raw []byte, line int) error {
	in.objects++
	if valuesIn(raw) > maxValues {
		return tooManyValues(line)
	}
	if err := in.take(kind, raw); err != nil {
		return errorAt(line, "%v", err)
	}
	return nil
}
