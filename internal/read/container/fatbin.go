package container

import (
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// FatbinMagic starts an NVIDIA fatbin.
const FatbinMagic = "\x50\xed\x55\xba"

// Fatbins lists a run of fatbins, one for each translation unit.
func Fatbins(r *io.SectionReader, visit func(Part) error) error {
	const leastHeaderSize = 16
	return eachAfterPadding(r, func(rest *io.SectionReader, offset uint64) (uint64, error) {
		label := fmt.Sprintf("fatbin at offset %d", offset)
		header, err := binfile.Read(nil, rest, 0, leastHeaderSize, "the "+label)
		if err != nil {
			return 0, err
		}
		start, size := uint64(le.Uint16(header[6:])), le.Uint64(header[8:])
		if string(header[:4]) != FatbinMagic || start < leastHeaderSize {
			return 0, fmt.Errorf("the header of the %s is damaged", label)
		}
		entries, err := binfile.Slice(rest, start, size, "the "+label)
		if err != nil {
			return 0, err
		}
		return start + size, visit(Part{Label: label, Kind: Unit, Data: entries, List: fatbinEntries})
	})
}

const (
	entryPTX, entryCubin, entryLTO = 1, 2, 8
	flagLZ4, flagZstd              = 0x2000, 0x8000
	flagSpecific, flagFamily       = 0x100000, 0x200000
)

var suffixes = map[uint64]string{flagSpecific: "a", flagFamily: "f"}

func fatbinEntries(r *io.SectionReader, visit func(Part) error) error {
	const leastHeaderSize = 64
	for offset := uint64(0); offset < uint64(r.Size()); {
		header, err := binfile.Read(nil, r, offset, leastHeaderSize, "the header of an entry")
		if err != nil {
			return err
		}
		start, size := uint64(le.Uint32(header[4:])), le.Uint64(header[8:])
		if start < leastHeaderSize {
			return errors.New("the header of an entry is damaged")
		}
		part := Part{Label: fmt.Sprint("sm_", le.Uint32(header[28:])), Kind: Device}
		if part.Data, err = binfile.Slice(r, offset+start, size, "the entry for "+part.Label); err != nil {
			return err
		}
		switch kind := le.Uint16(header); kind {
		case entryCubin:
			err = unpackEntry(&part, header)
		case entryPTX:
			part.PTXTarget = part.Label + suffixes[le.Uint64(header[40:])&(flagSpecific|flagFamily)]
			err = unpackEntry(&part, header)
			part.Kind, part.Label = Unfinished, "PTX"
		case entryLTO:
			part.Kind, part.Label = Unfinished, "LTO-IR"
		default:
			part.Kind, part.Label = Unfinished, fmt.Sprint("code of kind ", kind)
		}
		if err == nil {
			err = visit(part)
		}
		if err != nil {
			return err
		}
		offset += start + size
	}
	return nil
}

// unpackEntry sets up the decompression that an entry's header asks for.
func unpackEntry(part *Part, header []byte) error {
	flags := le.Uint64(header[40:])
	if flags&(flagLZ4|flagZstd) == 0 {
		return nil
	}
	size := le.Uint64(header[56:])
	data, err := binfile.Slice(part.Data, 0, uint64(le.Uint32(header[16:])), "the compressed data for "+part.Label) // without its padding
	part.Data, part.Size = data, size
	part.Unpack = func() (io.ReadCloser, error) {
		if flags&flagZstd != 0 {
			return openZstdBlock(data, size)
		}
		return openLZ4Block(data, size)
	}
	return err
}
