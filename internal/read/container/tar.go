package container

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
)

// Tar lists the files of a tar archive.
func Tar(r io.Reader, visit func(Part) error) error {
	archive := tar.NewReader(noEnd{r}) // it does not insist on the two blocks that end an archive
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return readPadding(r)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if part, wanted := tarPart(header, archive); wanted {
			if err := visit(part); err != nil {
				return err
			}
		}
	}
}

func tarPart(header *tar.Header, content io.Reader) (_ Part, wanted bool) {
	if header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink {
		return Part{Label: header.Name, Kind: Link, Target: header.Linkname}, true
	}
	part := streamedMember(header.Name, content, header.Size)
	part.Sparse = header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != ""
	return part, header.FileInfo().Mode().IsRegular()
}

// streamedMember returns the part for a file whose content comes next in r.
func streamedMember(name string, r io.Reader, size int64) Part {
	return Part{Label: name, Size: uint64(size), Unpack: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

// noEnd is for a format that marks its own end, so that reading up to the end of the input means
// that it was cut.
type noEnd struct{ r io.Reader }

func (n noEnd) Read(p []byte) (int, error) {
	size, err := n.r.Read(p)
	if errors.Is(err, io.EOF) {
		if size > 0 {
			return size, nil
		}
		err = io.ErrUnexpectedEOF
	}
	return size, err
}

// readPadding reads on after the end of an archive, so that the checksum of any compression is checked.
func readPadding(r io.Reader) error {
	_, err := io.Copy(onlyZeros{}, r)
	return err
}

type onlyZeros struct{}

func (onlyZeros) Write(p []byte) (int, error) {
	if len(bytes.Trim(p, "\x00")) > 0 {
		return 0, errors.New("more data follows its end")
	}
	return len(p), nil
}
