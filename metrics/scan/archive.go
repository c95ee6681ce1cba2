package scan

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/container"
	"github.com/spillstat/spillstat/internal/read/filekind"
)

// Zip and tar archives are read as folders are. Nothing is written to disk, so
// the paths in them are only labels.

func (p place) zip(data *io.SectionReader) result {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return p.failed(fmt.Errorf("the zip archive is damaged or cut short: %w", err))
	}
	const methodZstd = 93
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, 64<<10)) })
	archive.RegisterDecompressor(methodZstd, func(r io.Reader) io.ReadCloser {
		plain, _ := container.OpenZstd(r) // fails only for bad options
		return plain
	})
	for _, file := range archive.File {
		if err := p.claim(file.UncompressedSize64); err != nil {
			return p.failed(err)
		}
	}

	ps := parts{cores: p.cores}
	for _, file := range archive.File {
		if !file.Mode().IsRegular() || files.IsTemp(file.Name) {
			continue
		}
		ps.start(func() result {
			const encrypted = 1
			at := p.inside(file.Name)
			if file.Flags&encrypted != 0 {
				return at.failed(errors.New("the file is encrypted"))
			}
			r, err := file.Open()
			if err != nil {
				return at.failed(err)
			}
			defer r.Close()
			return at.member(r, file.UncompressedSize64)
		})
	}
	return p.collection(&ps, "archive")
}

func (p place) tar(r io.Reader) result {
	ps := parts{cores: p.cores}
	counted := &tailCounter{r: r}
	archive := tar.NewReader(counted)
	for {
		header, err := archive.Next()
		if errors.Is(err, tar.ErrInsecurePath) {
			err = nil
		} else if errors.Is(err, io.EOF) {
			if err = counted.finish(); err == nil {
				break
			}
		}
		if err == nil && (header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != "") {
			err = p.claim(uint64(header.Size)) // its holes are not in the stream
		}
		if err != nil {
			ps.add(p.failed(fmt.Errorf("the tar archive is damaged or cut short: %w", err)))
			break
		}
		if header.Typeflag != tar.TypeLink && header.FileInfo().Mode().IsRegular() && !files.IsTemp(header.Name) {
			ps.add(p.inside(header.Name).member(archive, uint64(header.Size)))
		}
		if _, err := io.Copy(io.Discard, archive); err == nil {
			counted.bytes = 0
		}
	}
	return p.collection(&ps, "archive")
}

// member reads one file of an archive, refusing at once a binary too large to hold.
func (p place) member(r io.Reader, size uint64) result {
	p.among = true
	buffered := bufio.NewReaderSize(&textenc.Sticky{R: r}, filekind.HeadSize)
	if head, _ := buffered.Peek(filekind.HeadSize); size > maxHeldSize && filekind.Of(head).NeedsRandomAccess() {
		return p.failed(p.tooLargeToHold())
	}
	return p.stream(buffered)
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
