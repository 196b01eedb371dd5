package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// readNamed reads a file that the user named. Its content says whether it is an archive.
func (in *Input) readNamed(name string, r io.Reader) error {
	compressed := &countingReader{Reader: r}
	content := bufio.NewReader(compressed)
	budget := &expansion{compressed: &compressed.count}
	switch start, _ := content.Peek(4); {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return in.readZip(name, r)
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return damaged(name, err)
		}
		content = bufio.NewReader(unzipped)
	}
	const tarMagicAt = 257
	if start, _ := content.Peek(tarMagicAt + 5); len(start) > tarMagicAt && string(start[tarMagicAt:]) == "ustar" {
		return in.readTar(name, content, budget)
	}
	return in.readManifests(name, decodeText(budget.limit(content)))
}

func damaged(name string, err error) error {
	return fmt.Errorf("%s: the archive is damaged or cut off: %w", name, err)
}

func archiveTooLarge(name string) error {
	return fmt.Errorf("%s: the archive expands past the limit of %d GiB", name, maxArchiveBytes>>30)
}

func (in *Input) readTar(name string, r io.Reader, budget *expansion) error {
	archive, room := tar.NewReader(r), int64(maxArchiveBytes)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(name, err)
		}
		const headerSize = 512
		if room -= min(header.Size, maxArchiveBytes) + headerSize; room < 0 {
			return archiveTooLarge(name)
		}
		if header.Typeflag == tar.TypeReg && wanted(header.Name) {
			if err := in.readMember(name+"/"+header.Name, budget.limit(archive)); err != nil {
				return err
			}
		}
	}
}

func (in *Input) readZip(name string, r io.Reader) error {
	file, isFile := r.(*os.File)
	var size int64
	if isFile {
		size, _ = file.Seek(0, io.SeekEnd)
	}
	if size <= 0 {
		return fmt.Errorf("%s: a zip archive cannot be read from a pipe: give its path to -f", name)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return damaged(name, err)
	}
	budget := &expansion{compressed: &size}
	for _, member := range archive.File {
		// PowerShell writes backslashes.
		memberName := strings.ReplaceAll(member.Name, `\`, "/")
		if !member.Mode().IsRegular() || !wanted(memberName) {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return damaged(name, err)
		}
		if err := errors.Join(in.readMember(name+"/"+memberName, budget.limit(content)), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// expansion weighs the bytes that are parsed against the archive's own. Logs are not parsed, and may compress as they like.
type expansion struct {
	compressed *int64
	expanded   int64
}

var errExpansion = fmt.Errorf("the archive's manifests expand past the limit of %d times its size", maxExpansion)

func (e *expansion) limit(r io.Reader) io.Reader {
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
