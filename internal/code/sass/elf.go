package sass

import (
	"debug/elf"
	"io"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// ELF reads the headers of a cubin.
func ELF(file *io.SectionReader) (*elf.File, error) {
	return binfile.ELF(io.NewSectionReader(standardVersion{file}, 0, file.Size()))
}

// VersionOffset is where e_version lies in the file.
const VersionOffset = 20

// standardVersion reads e_version as 1. Up to CUDA 12 it holds the toolkit's
// version, which debug/elf refuses.
type standardVersion struct{ r io.ReaderAt }

func (s standardVersion) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.r.ReadAt(p, offset)
	for i, b := range [4]byte{byte(elf.EV_CURRENT)} {
		if at := VersionOffset + int64(i) - offset; at >= 0 && at < int64(n) {
			p[at] = b
		}
	}
	return n, err
}
