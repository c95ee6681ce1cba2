package scan

import (
	"bytes"
	"encoding/json"
)

// headSize is how much of an input decides its kind.
const headSize = 4096

var binaries = []struct {
	offset      int
	magic, kind string
}{
	{0, "\x7fELF", "an ELF file"},
	{0, "MZ\x90\x00", "a Windows binary"},
	{0, "MZx\x00", "a Windows binary"},
	{0, "!<arch>\n", "a static library"},
	{0, "__CLANG_OFFLOAD_BUNDLE__", "an offload bundle"},
	{0, "CCOB", "an offload bundle"},
	{0, "\x10\xff\x10\xad", "an offload binary"},
	{0, "BC\xc0\xde", "LLVM bitcode"},
	{0, "\x50\xed\x55\xba", "a CUDA fatbin"},
	{0, "PK\x03\x04", "a zip archive"},
	{257, "ustar", "a tar archive"},
	{0, "\xfd7zXZ\x00", "an xz file"},
	{4, "1AY&SY", "a bzip2 file"},
}

// binaryKind names the binary format that head starts, or returns "". Such a
// file must not be read as a log: text inside it would pass for the whole.
func binaryKind(head []byte) string {
	for _, b := range binaries {
		if bytes.HasPrefix(head[min(b.offset, len(head)):], []byte(b.magic)) {
			return b.kind
		}
	}
	return ""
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
