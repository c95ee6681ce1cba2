package scan

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"regexp"

	"github.com/spillstat/spillstat/internal/container"
	"github.com/spillstat/spillstat/internal/textenc"
	"github.com/spillstat/spillstat/junit"
)

// headSize is how much of an input decides its kind.
const headSize = 4096

type kind uint8

const (
	kindText kind = iota // or anything else; textKind tells more

	// These are read as a stream.
	kindGzip
	kindZstd
	kindTar
	kindBitcode
	kindSPIRV
	kindThinArchive
	kindXZ
	kindBzip2

	// These need random access.
	kindCodeObject
	kindCubin
	kindHostELF
	kindPE
	kindArchive
	kindBundles
	kindOffload
	kindFatbins
	kindZip

	firstRandomAccess = kindCodeObject
)

var magics = []struct {
	offset int
	magic  string
	kind   kind
}{
	{257, "ustar\x00", kindTar}, // first, since a tar archive starts with a file's name
	{257, "ustar ", kindTar},
	{0, "\x1f\x8b", kindGzip},
	{0, "\x28\xb5\x2f\xfd", kindZstd},
	{0, "\x50\x2a\x4d\x18", kindZstd}, // pzstd starts with a skippable frame
	{0, "BC\xc0\xde", kindBitcode},
	{0, "\xde\xc0\x17\x0b", kindBitcode},
	{0, "\x03\x02\x23\x07", kindSPIRV},
	{0, "!<thin>\n", kindThinArchive},
	{0, "\xfd7zXZ\x00", kindXZ},
	{4, "1AY&SY", kindBzip2},
	{0, container.ArchiveMagic, kindArchive},
	{0, container.BundleMagic, kindBundles},
	{0, container.OffloadMagic, kindOffload},
	{0, container.FatbinMagic, kindFatbins},
	{0, "PK\x03\x04", kindZip},
}

func kindOf(head []byte) kind {
	for _, m := range magics {
		if bytes.HasPrefix(head[min(m.offset, len(head)):], []byte(m.magic)) {
			return m.kind
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte(elf.ELFMAG)) && len(head) > elf.EI_DATA && head[elf.EI_CLASS] <= byte(elf.ELFCLASS64):
		return elfKind(head)
	case bytes.HasPrefix(head, []byte(container.CompressedBundleMagic)) && (len(head) < 6 || head[5] == 0): // a version follows, not text
		return kindBundles
	case isPE(head) || isCOFF(head):
		return kindPE
	}
	return kindText
}

func elfKind(head []byte) kind {
	const machineOffset = 18
	if len(head) >= machineOffset+2 {
		switch elf.Machine(binary.LittleEndian.Uint16(head[machineOffset:])) {
		case elf.EM_AMDGPU:
			return kindCodeObject
		case elf.EM_CUDA:
			return kindCubin
		}
	}
	return kindHostELF
}

func isELFObject(head []byte) bool {
	const typeOffset = 16
	return len(head) > typeOffset && elf.Type(head[typeOffset]) == elf.ET_REL
}

func isPE(head []byte) bool {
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

// These match the start of decoded text.
var (
	assemblyHead = regexp.MustCompile(`(?m)^\s*\.amdgcn_target\s|^# __CLANG_OFFLOAD_BUNDLE____START__ `)
	recordsHead  = regexp.MustCompile(`\A\s*--- !\w+\s*\nPass:`)
	reportHead   = regexp.MustCompile(`"schema"\s*:\s*"spillstat/v`)
	junitHead    = regexp.MustCompile(`(?m)^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:\w+:)?testsuites?[\s>/]`)
	ptxHead      = regexp.MustCompile(`(?m)^\.version \d+\.\d+\s+\.target sm_`)
)

// matches spares most files the pattern, which is slow beside a search for a part of it.
func matches(pattern *regexp.Regexp, head []byte, part string) bool {
	return bytes.Contains(head, []byte(part)) && pattern.Match(head)
}

// isTestReport recognises JUnit, and result rows in anything but a build log.
func isTestReport(raw []byte) bool {
	head := textenc.DecodeBytes(raw)
	return matches(junitHead, head, "testsuite") || bytes.Contains(append([]byte("\n"), head...), []byte("\n"+junit.DefaultRowPrefix+"|")) && !bytes.Contains(head, []byte("remark"))
}

// isBinary reports whether head has too many control characters to be text. A log
// can have a few, and any number of NULs.
func isBinary(head []byte) bool {
	const backspace, carriageReturn, escape = 8, 13, 27
	controls := 0
	for _, c := range head {
		if c != 0 && c < ' ' && c != escape && (c < backspace || c > carriageReturn) {
			controls++
		}
	}
	return controls > len(head)/50
}

// isReport tells a stored report from other JSON and from the results of other commands.
// A tool that sorts keys moves "schema" out of sight.
func isReport(head []byte) bool {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	return (matches(reportHead, head, `"spillstat/v`) || has(`"gaps": [`) && has(`"kernels": [`)) && !has(`"findings"`) && !has(`"verdict"`) && !has(`"list"`) && !has(`"skips"`)
}

// isJSON reports whether head starts a JSON object, and not a log whose first
// line happens to be one.
func isJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	inside, ok := bytes.CutPrefix(head, []byte("{"))
	if inside = bytes.TrimSpace(inside); !ok || len(inside) > 0 && inside[0] != '"' && inside[0] != '}' {
		return false
	}
	line, _, more := bytes.Cut(head, []byte("\n"))
	return !more || !json.Valid(line) || bytes.Contains(line, []byte(`"spillstat/`))
}
