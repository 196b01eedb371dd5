package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// container is the limits that an archive shares with all the archives inside it.
type container struct {
	*expansion
	// room is how many more bytes may be unpacked.
	room *int64
	// depth is 0 for an archive that the user named, or that is in a folder.
	depth int
}

// readFile reads a file that the user named, or an archive in a folder. Its content says what it is.
func (in *Input) readFile(name string, r io.Reader) error {
	compressed := &countingReader{Reader: r}
	outer := container{expansion: &expansion{compressed: &compressed.count}, room: new(int64(maxArchiveBytes))}
	content := bufio.NewReaderSize(compressed, archiveBuffer)
	if start, _ := content.Peek(4); !isZip(start) {
		return in.readPacked(name, content, outer)
	}
	file, isFile := r.(*os.File)
	compressed.count = 0
	if isFile {
		compressed.count, _ = file.Seek(0, io.SeekEnd)
	}
	if compressed.count <= 0 {
		return fmt.Errorf("%s: a zip archive cannot be read from a pipe: give its path to -f", name)
	}
	return in.readZip(name, file, compressed.count, outer)
}

const archiveBuffer = 256 << 10

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// otherPackers are the formats that are not read, by their first bytes.
var otherPackers = []struct{ magic, name, command string }{
	{"\xfd7zXZ", "xz", "xz -dc FILE | kubectl opreq status -f -"},
	{"BZh", "bzip2", "bzip2 -dc FILE | kubectl opreq status -f -"},
	{"\x28\xb5\x2f\xfd", "zstd", "zstd -dc FILE | kubectl opreq status -f -"},
	{"7z\xbc\xaf", "7z", "7z x -oFOLDER FILE && kubectl opreq status -f FOLDER"},
	{"Rar!", "RAR", "unrar x FILE FOLDER/ && kubectl opreq status -f FOLDER"},
}

// unopened is an archive that is whole, and that is not read.
type unopened struct{ error }

// readPacked reads a tar archive or manifests, either of which may be compressed.
func (in *Input) readPacked(name string, content *bufio.Reader, c container) error {
	start, _ := content.Peek(8)
	for _, packer := range otherPackers {
		if bytes.HasPrefix(start, []byte(packer.magic)) {
			return unopened{fmt.Errorf("%s: the %s format is not read: run `%s`", name, packer.name, packer.command)}
		}
	}
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return damaged(name, err)
		}
		content = bufio.NewReaderSize(unzipped, archiveBuffer)
	}
	const tarMagicAt = 257
	if start, _ := content.Peek(tarMagicAt + 5); len(start) > tarMagicAt && string(start[tarMagicAt:]) == "ustar" {
		return in.readTar(name, content, c)
	}
	return in.readManifests(name, Text(c.limit(content)))
}

// readInner reads an archive that is inside another.
func (in *Input) readInner(name string, r io.Reader, c container) error {
	c.depth++
	if c.depth > maxArchiveDepth {
		return unopened{
			fmt.Errorf("%s: it is inside more than %d archives: unpack the outer one, and give its folder to -f",
				name, maxArchiveDepth),
		}
	}
	content := bufio.NewReaderSize(r, archiveBuffer)
	if start, _ := content.Peek(4); !isZip(start) {
		return in.readPacked(name, content, c)
	}
	// The index of a zip archive is at its end.
	whole, err := io.ReadAll(io.LimitReader(content, maxInnerZipBytes+1))
	if err != nil {
		return damaged(name, err)
	} else if len(whole) > maxInnerZipBytes {
		return unopened{
			fmt.Errorf("%s: a zip archive inside another is read only up to %d MiB: unpack the outer one, "+
				"and give its folder to -f", name, maxInnerZipBytes>>20),
		}
	}
	return in.readZip(name, bytes.NewReader(whole), int64(len(whole)), c)
}

func (c container) spend(name, member string, size int64) error {
	if len(member) > maxNameBytes {
		return fmt.Errorf("%s: the name of a file in the archive is longer than the limit of %d bytes",
			name, maxNameBytes)
	}
	const headerSize = 512
	*c.room -= min(size, maxArchiveBytes) + headerSize
	if *c.room < 0 {
		return fmt.Errorf("%s: the archive expands past the limit of %d GiB", name, maxArchiveBytes>>30)
	}
	return nil
}

// readEntry reads one file of an archive.
func (in *Input) readEntry(name string, r io.Reader, size int64, c container) error {
	if q, isLog := logAt(name); isLog {
		if err := in.logs.addMember(q, r, size); err != nil {
			return damaged(name, err)
		}
		return nil
	}
	if isArchive(name) {
		return in.noteUnopened(in.readInner(name, r, c))
	}
	return in.readMember(name, r, c.expansion)
}

func (in *Input) noteUnopened(err error) error {
	if _, is := errors.AsType[unopened](err); is {
		in.Skipped = append(in.Skipped, err.Error())
		return nil
	}
	return err
}

func damaged(name string, err error) error {
	return fmt.Errorf("%s: the archive is damaged or cut off: %w", name, err)
}

func (in *Input) readTar(name string, r io.Reader, c container) error {
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(name, err)
		}
		if err := c.spend(name, header.Name, header.Size); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if err := in.readEntry(name+"/"+header.Name, archive, header.Size, c); err != nil {
			return err
		}
	}
}

func (in *Input) readZip(name string, file io.ReaderAt, size int64, c container) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return damaged(name, err)
	}
	for _, member := range archive.File {
		// PowerShell writes backslashes.
		memberName := name + "/" + strings.ReplaceAll(member.Name, `\`, "/")
		if !member.Mode().IsRegular() || strings.HasSuffix(memberName, "/") {
			continue
		}
		size := int64(min(member.UncompressedSize64, maxArchiveBytes))
		if err := c.spend(name, member.Name, size); err != nil {
			return err
		}
		content, err := member.Open()
		if err != nil {
			return damaged(name, err)
		}
		if err := errors.Join(in.readEntry(memberName, content, size, c), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
