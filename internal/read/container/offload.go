package container

import (
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// OffloadMagic starts a binary of LLVM's new offload driver.
const OffloadMagic = "\x10\xff\x10\xad"

// OffloadBinaries lists the images of a run of offload binaries.
func OffloadBinaries(r *io.SectionReader, visit func(Part) error) error {
	const headerSize, entrySize = 32, 40
	return eachAfterPadding(r, func(rest *io.SectionReader, offset uint64) (uint64, error) {
		label := fmt.Sprintf("offload binary at offset %d", offset)
		header, err := binfile.Read(nil, rest, 0, headerSize, "the "+label)
		if err != nil {
			return 0, err
		}
		size := le.Uint64(header[8:])
		if string(header[:4]) != OffloadMagic || size < headerSize {
			return 0, fmt.Errorf("the header of the %s is damaged", label)
		}
		if version := le.Uint32(header[4:]); version != 1 {
			return 0, fmt.Errorf("the %s has version %d, and only 1 is known", label, version)
		}
		whole, err := binfile.Slice(rest, 0, size, "the "+label)
		if err != nil {
			return 0, err
		}
		entry, err := binfile.Read(nil, whole, le.Uint64(header[16:]), entrySize, "the entry of the "+label)
		if err != nil {
			return 0, err
		}
		image, err := binfile.Slice(whole, le.Uint64(entry[24:]), le.Uint64(entry[32:]), "the image of the "+label)
		if err != nil {
			return 0, err
		}
		return size, visit(Part{Label: label, Kind: Device, Data: image})
	})
}
