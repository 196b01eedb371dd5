package dump

import (
	"fmt"
	"io"
)

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// expansion weighs the bytes that are parsed against the archive's own.
// Logs are not parsed, and may compress as they like.
type expansion struct {
	compressed *int64
	expanded   int64
}

var errExpansion = fmt.Errorf("the archive's manifests expand past the limit of %d times its size", maxExpansion)

// limit has no effect on a nil expansion, which stands for a folder.
func (e *expansion) limit(r io.Reader) io.Reader {
	if e == nil {
		return r
	}
	return readerFunc(func(p []byte) (int, error) {
		if e.expanded > freeExpansion+*e.compressed*maxExpansion {
			return 0, errExpansion
		}
		n, err := r.Read(p)
		e.expanded += int64(n)
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
