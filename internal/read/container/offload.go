package container

import (
	"fmt"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// OffloadMagic starts a binary of LLVM's new offload driver.
const OffloadMagic = "\x10\xff\x10\xad"

const offloadEntrySize = 40

// OffloadBinaries lists the images of a run of offload binaries.
func OffloadBinaries(r *io.SectionReader, visit func(Part) error) error {
	const headerSize = 32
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
		count := le.Uint64(header[24:])
		switch version := le.Uint32(header[4:]); version {
		case 1:
			count = 1 // the field holds the entry's size
		case 2:
		default:
			return 0, fmt.Errorf("the %s has version %d; versions 1 and 2 are known", label, version)
		}
		whole, err := binfile.Slice(rest, 0, size, "the "+label)
		if err != nil {
			return 0, err
		}
		if count == 0 || count > size/offloadEntrySize {
			return 0, fmt.Errorf("the header of the %s is damaged", label)
		}
		entries, err := binfile.Read(nil, whole, le.Uint64(header[16:]), count*offloadEntrySize, "the table of entries of the "+label)
		if err != nil {
			return 0, err
		}
		return size, offloadImages(whole, entries, le.Uint32(header[4:]) > 1, label, visit)
	})
}

func offloadImages(r *io.SectionReader, entries []byte, hasFlags bool, label string, visit func(Part) error) error {
	const withoutImage = 1
	var total uint64
	for entry := range slices.Chunk(entries, offloadEntrySize) {
		if hasFlags && le.Uint32(entry[4:])&withoutImage != 0 {
			continue
		}
		image, err := binfile.Slice(r, le.Uint64(entry[24:]), le.Uint64(entry[32:]), "an image of the "+label)
		if err != nil {
			return err
		}
		total += uint64(image.Size())
		if total > uint64(r.Size()) {
			return fmt.Errorf("the %s is damaged: its images overlap", label)
		}
		if err := visit(Part{Label: label, Kind: Device, Data: image}); err != nil {
			return err
		}
	}
	return nil
}
