package scan

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/container"
	"github.com/spillstat/spillstat/internal/read/filekind"
)

// stream reads whatever r holds.
func (p place) stream(r io.Reader) result {
	if p.depth > maxDepth {
		return p.failed(errTooDeep)
	}
	raw := bufio.NewReaderSize(&textenc.Sticky{R: r}, filekind.HeadSize)
	head, err := raw.Peek(filekind.HeadSize)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return p.failed(fmt.Errorf("cannot read: %w", err))
	}
	k := filekind.Of(head)
	switch {
	case k.NeedsRandomAccess():
		data, err := p.hold(raw)
		if err != nil {
			return p.failed(err)
		}
		return p.binary(data)
	case k == filekind.Bitcode:
		return p.holdsOnly("LLVM bitcode")
	case k == filekind.SPIRV:
		return p.holdsOnly("SPIR-V")
	case p.device:
		return p.failed(errNotGPUCode)
	case p.isBlankBinary(head):
		return p.blankBinary()
	case k == filekind.Gzip:
		return p.decompressed(gzip.NewReader(raw))
	case k == filekind.Zstd:
		return p.decompressed(container.OpenZstd(raw))
	case k == filekind.Tar:
		return p.tar(raw)
	case k == filekind.ThinArchive:
		return p.unread("it is a thin archive, and only names other files")
	case k == filekind.XZ || k == filekind.Bzip2:
		return p.unread("it is compressed with xz or bzip2")
	}
	return p.text(raw)
}

// unread is for a file that could hold kernels, in a form that is not supported.
func (p place) unread(why string) result {
	r := p.nothing(why, giveAnInput)
	if p.among {
		r.warnings = []string{p.name + ": passed over, because " + why}
	}
	return r
}

func (p place) decompressed(plain io.ReadCloser, err error) result {
	if err != nil {
		return p.failed(fmt.Errorf("cannot decompress: %w", err))
	}
	defer plain.Close()
	p.depth, p.size = p.depth+1, 0
	return p.stream(p.metered(plain))
}

// hold keeps a binary that comes as a stream in memory.
func (p place) hold(r io.Reader) (*io.SectionReader, error) {
	data, err := binfile.Spool(io.LimitReader(r, maxHeldSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot unpack: %w", err)
	}
	if data.Size() > maxHeldSize {
		return nil, p.tooLargeToHold()
	}
	return data, nil
}
