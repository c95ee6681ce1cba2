package container

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

// Zip lists the files of a zip archive, such as a wheel or a .conda package.
func Zip(r *io.SectionReader, visit func(Part) error) error {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	const methodZstd = 93
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, 64<<10)) })
	archive.RegisterDecompressor(methodZstd, func(r io.Reader) io.ReadCloser {
		plain, _ := OpenZstd(r) // fails only for bad options
		return plain
	})
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		if err := visit(Part{Label: file.Name, Size: file.UncompressedSize64, Unpack: zipOpener(file)}); err != nil {
			return err
		}
	}
	return nil
}

func zipOpener(file *zip.File) func() (io.ReadCloser, error) {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return func() (io.ReadCloser, error) { return nil, errors.New("the file is encrypted") }
	}
	return file.Open
}
