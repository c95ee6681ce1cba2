package filekind

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/spillstat/spillstat/internal/base/textenc"
)

// This file knows the sound files that are named like an object or a library, and are in no
// format that is read. Any other such file is damaged.

// MagicSize is how many bytes [IsForeignCode] needs.
const MagicSize = 16

var foreignMagics = []string{
	"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa", "\xca\xfe\xba\xbe", // Mach-O, thin and universal
	"\x00asm",              // WebAssembly
	"\x00\x00\xff\xff\x00", // MSVC's imports
	"\x4c\x01",             // COFF for 32-bit x86
	"\xc4\x01",             // COFF for 32-bit ARM
	"\x41\xa6",             // COFF for ARM64EC
	"go object ",
}

var (
	linkerScript = regexp.MustCompile(`\b(GROUP|INPUT|OUTPUT_FORMAT)\s*\(`)
	// A wheel, or git on Windows, stores a link as a file that holds its target.
	storedLink = regexp.MustCompile(`\A[\w./+-]+\.(a|so(\.\d+)*)\s*\z`)
	// Meshes, cell libraries and scripts have these endings too, and ld.so.8 is a manual.
	sharedEnding = regexp.MustCompile(`(?i)^\.(obj|lib|co)$`)
	manualPage   = regexp.MustCompile(`\A[.'](\\"|TH )`)
)

// IsForeignCode recognises code for a system that has no HIP or CUDA, or a list of imports, by its raw first bytes.
func IsForeignCode(start []byte) bool {
	return slices.ContainsFunc(foreignMagics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}

// IsMSVCIntermediate recognises an object from MSVC's /GL, by its raw first bytes.
func IsMSVCIntermediate(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\x00\x00\xff\xff\x01"))
}

// IsLinkerScript recognises text that stands for a library.
func IsLinkerScript(head []byte) bool { return linkerScript.Match(head) }

// IsNamesake recognises text that has such a name for another reason.
func IsNamesake(name string, head []byte) bool {
	return storedLink.Match(head) || manualPage.Match(head) || sharedEnding.MatchString(path.Ext(name)) && !textenc.IsBinary(head)
}
