// Package filekind tells the kind of an input from its first bytes.
package filekind

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/read/container"
)

// HeadSize is how much of an input decides its kind.
const HeadSize = 4096

// A Kind is a format with a magic number, or else Text.
type Kind uint8

// The kinds.
const (
	Text Kind = iota // or anything else

	// These are read as a stream.
	Gzip
	Zstd
	Tar
	Bitcode
	SPIRV
	ThinArchive
	XZ
	Bzip2

	// These need random access.
	CodeObject
	Cubin
	HostELF
	PE
	Archive
	Bundles
	Offload
	Fatbins
	Zip
)

// NeedsRandomAccess reports whether a file of this kind cannot be read as a stream.
func (k Kind) NeedsRandomAccess() bool { return k >= CodeObject }

var magics = []struct {
	offset int
	magic  string
	kind   Kind
}{
	{257, "ustar\x00", Tar}, // first, since a tar archive starts with a file's name
	{257, "ustar ", Tar},
	{0, "\x1f\x8b", Gzip},
	{0, "\x28\xb5\x2f\xfd", Zstd},
	{0, "\x50\x2a\x4d\x18", Zstd}, // pzstd starts with a skippable frame
	{0, "BC\xc0\xde", Bitcode},
	{0, "\xde\xc0\x17\x0b", Bitcode},
	{0, "\x03\x02\x23\x07", SPIRV},
	{0, "!<thin>\n", ThinArchive},
	{0, "\xfd7zXZ\x00", XZ},
	{4, "1AY&SY", Bzip2},
	{0, container.ArchiveMagic, Archive},
	{0, container.BundleMagic, Bundles},
	{0, container.OffloadMagic, Offload},
	{0, container.FatbinMagic, Fatbins},
	{0, "PK\x03\x04", Zip},
}

// Of returns the kind of the file that starts with head.
func Of(head []byte) Kind {
	for _, m := range magics {
		if bytes.HasPrefix(head[min(m.offset, len(head)):], []byte(m.magic)) {
			return m.kind
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte(elf.ELFMAG)) && len(head) > elf.EI_DATA && head[elf.EI_CLASS] <= byte(elf.ELFCLASS64):
		return elfKind(head)
	case bytes.HasPrefix(head, []byte(container.CompressedBundleMagic)) && (len(head) < 6 || head[5] == 0): // a version follows, not text
		return Bundles
	case IsLinkedPE(head) || isCOFF(head):
		return PE
	}
	return Text
}

func elfKind(head []byte) Kind {
	const machineOffset = 18
	if len(head) >= machineOffset+2 {
		switch elf.Machine(binary.LittleEndian.Uint16(head[machineOffset:])) {
		case elf.EM_AMDGPU:
			return CodeObject
		case elf.EM_CUDA:
			return Cubin
		}
	}
	return HostELF
}

// IsELFObject reports whether an ELF file is yet to be linked.
func IsELFObject(head []byte) bool {
	const typeOffset = 16
	return len(head) > typeOffset && elf.Type(head[typeOffset]) == elf.ET_REL
}

// IsLinkedPE tells a Windows executable or DLL from an object.
func IsLinkedPE(head []byte) bool {
	const pointerOffset = 0x3c
	if len(head) < pointerOffset+4 || !bytes.HasPrefix(head, []byte("MZ")) {
		return false
	}
	at := uint64(binary.LittleEndian.Uint32(head[pointerOffset:]))
	return bytes.HasPrefix(head[min(at, uint64(len(head))):], []byte("PE\x00\x00"))
}

// isCOFF recognises an object for x86-64 or ARM64. It has no magic number, only a
// machine, no optional header, and then a section's name. The "bigobj" form has a class ID.
func isCOFF(head []byte) bool {
	const headerSize = 20
	if len(head) <= headerSize {
		return false
	}
	machine := string(head[:2])
	return (machine == "\x64\x86" || machine == "\x64\xaa") && head[16] == 0 && head[17] == 0 && (head[headerSize] == '.' || head[headerSize] == '/') ||
		container.IsBigCOFF(head)
}
