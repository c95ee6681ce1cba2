package container

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"

	"github.com/klauspost/compress/zip"
	"github.com/spillstat/spillstat/internal/base/textenc"
)

// Zip lists the files of a zip archive, such as a wheel or a .conda package.
func Zip(r *io.SectionReader, visit func(Part) error) error {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for method, open := range zipMethods {
		archive.RegisterDecompressor(method, func(r io.Reader) io.ReadCloser {
			plain, err := open(r)
			if err != nil {
				return io.NopCloser(&textenc.Sticky{Err: err})
			}
			return plain
		})
	}
	for _, file := range archive.File {
		var err error
		switch {
		case file.Mode().IsRegular():
			err = visit(Part{Label: file.Name, Size: file.UncompressedSize64, Unpack: zipOpener(file)})
		case file.Mode()&fs.ModeSymlink != 0:
			err = visit(Part{Label: file.Name, Kind: Link, Target: zipLink(file)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var zipMethods = map[uint16]func(io.Reader) (io.ReadCloser, error){12: OpenBzip2, 93: OpenZstd, 95: OpenXZ}

// IsConda recognises a .conda package, a zip archive whose first file has one of these names.
func IsConda(head []byte) bool {
	const nameOffset = 30
	if len(head) < nameOffset || !bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return false
	}
	name := head[nameOffset:min(nameOffset+int(le.Uint16(head[26:])), len(head))]
	return condaMember.Match(name)
}

var condaMember = regexp.MustCompile(`^(metadata\.json|(info|pkg)-.*\.tar\.zst)$`)

// zipLink returns where a link leads. One that cannot be read leads to nothing.
func zipLink(file *zip.File) string {
	r, err := file.Open()
	if err != nil {
		return ""
	}
	defer r.Close()
	target, _ := io.ReadAll(io.LimitReader(r, maxPathSize))
	return string(target)
}

func zipOpener(file *zip.File) func() (io.ReadCloser, error) {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return func() (io.ReadCloser, error) { return nil, errors.New("the file is encrypted") }
	}
	return file.Open
}
