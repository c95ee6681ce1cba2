package container

import (
	"bytes"
	"debug/elf"
)

// The functions here tell formats by their first bytes, where one magic number is not enough.

// IsELF recognises any ELF file.
func IsELF(head []byte) bool {
	return bytes.HasPrefix(head, []byte(elf.ELFMAG)) && len(head) > elf.EI_DATA && head[elf.EI_CLASS] <= byte(elf.ELFCLASS64)
}

// IsELFObject recognises an ELF file that is yet to be linked.
func IsELFObject(head []byte) bool {
	const typeOffset = 16
	return IsELF(head) && len(head) > typeOffset && elf.Type(head[typeOffset]) == elf.ET_REL
}

// IsCodeObject recognises an ELF file for an AMD GPU.
func IsCodeObject(head []byte) bool { return isELFFor(elf.EM_AMDGPU, head) }

// IsCubin recognises an ELF file for an NVIDIA GPU.
func IsCubin(head []byte) bool { return isELFFor(elf.EM_CUDA, head) }

func isELFFor(machine elf.Machine, head []byte) bool {
	const machineOffset = 18
	return IsELF(head) && len(head) >= machineOffset+2 && elf.Machine(le.Uint16(head[machineOffset:])) == machine
}

// IsBundle recognises an offload bundle. The magic number of a compressed one is a plain word,
// so a version must follow it, and not text.
func IsBundle(head []byte) bool {
	return bytes.HasPrefix(head, []byte(bundleMagic)) || bytes.HasPrefix(head, []byte(compressedBundleMagic)) && (len(head) < 6 || head[5] == 0)
}

// IsLinkedPE tells a Windows executable or DLL from an object.
func IsLinkedPE(head []byte) bool {
	const pointerOffset = 0x3c
	if len(head) < pointerOffset+4 || !bytes.HasPrefix(head, []byte("MZ")) {
		return false
	}
	at := uint64(le.Uint32(head[pointerOffset:]))
	return bytes.HasPrefix(head[min(at, uint64(len(head))):], []byte("PE\x00\x00"))
}

// IsCOFF recognises an object for x86-64 or ARM64. It has no magic number, only a
// machine, no optional header, and then a section's name. The "bigobj" form has a class ID.
func IsCOFF(head []byte) bool {
	const headerSize = 20
	if len(head) <= headerSize {
		return false
	}
	machine := string(head[:2])
	return (machine == "\x64\x86" || machine == "\x64\xaa") && head[16] == 0 && head[17] == 0 && (head[headerSize] == '.' || head[headerSize] == '/') ||
		isBigCOFF(head)
}
