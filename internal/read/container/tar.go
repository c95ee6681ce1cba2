package container

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
)

// Tar lists the files of a tar archive.
func Tar(r io.Reader, visit func(Part) error) error {
	counted := &tailCounter{r: r}
	archive := tar.NewReader(counted)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return counted.finish()
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if part, wanted := tarPart(header, archive); wanted {
			if err := visit(part); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, archive); err == nil {
			counted.bytes = 0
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

// A tailCounter counts the bytes since the end of the last member.
type tailCounter struct {
	r     io.Reader
	bytes int
}

func (c *tailCounter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.bytes += n
	return n, err
}

// finish checks for the two blocks that end an archive, which archive/tar does not
// insist on, and reads on so that the checksum of any compression is checked.
func (c *tailCounter) finish() error {
	const endSize = 2 * 512
	if c.bytes < endSize {
		return io.ErrUnexpectedEOF
	}
	_, err := io.Copy(onlyZeros{}, c.r)
	return err
}

type onlyZeros struct{}

func (onlyZeros) Write(p []byte) (int, error) {
	if len(bytes.Trim(p, "\x00")) > 0 {
		return 0, errors.New("more data follows its end")
	}
	return len(p), nil
}
