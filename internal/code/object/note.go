package object

import (
	"debug/elf"
	"errors"
)

// EachMetadata visits every NT_AMDGPU_METADATA note: link-time optimization leaves one for each
// partition. It uses segments only if there are no sections, since both cover the same notes.
func (f *File) EachMetadata(visit func(note []byte) error) error {
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		if err := f.eachMetadataIn(s.Offset, s.FileSize, visit); err != nil {
			return err
		}
	}
	for _, p := range f.Progs {
		if p.Type != elf.PT_NOTE || len(f.Sections) > 0 {
			continue
		}
		if err := f.eachMetadataIn(p.Off, p.Filesz, visit); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) eachMetadataIn(offset, size uint64, visit func([]byte) error) error {
	const headerSize, metadataType = 12, 32
	pad := func(n uint64) uint64 { return (n + 3) &^ 3 }
	notes, err := f.Read(offset, size, "the metadata note")
	for err == nil && len(notes) >= headerSize {
		nameSize, size := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:]))
		start := headerSize + pad(nameSize)
		if start+size > uint64(len(notes)) {
			return errors.New("a note of the code object is cut short")
		}
		if string(notes[headerSize:headerSize+nameSize]) == "AMDGPU\x00" && le.Uint32(notes[8:]) == metadataType {
			err = visit(notes[start : start+size])
		}
		notes = notes[min(start+pad(size), uint64(len(notes))):]
	}
	return err
}
