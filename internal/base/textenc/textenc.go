// Package textenc reads text as editors and shells save it, and writes it back
// the same way.
package textenc

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// An Encoding is how a text is saved. The zero value is UTF-8 with no mark.
type Encoding struct {
	mark  string            // the byte order mark
	utf16 encoding.Encoding // nil for UTF-8
}

// Sniff returns the encoding of the text that starts with head. UTF-16 is known by
// its mark, or by starting with two ASCII characters.
func Sniff(head []byte) Encoding {
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, e := range []Encoding{{"\ufeff", nil}, {"\xff\xfe", little}, {"\xfe\xff", big}} {
		if bytes.HasPrefix(head, []byte(e.mark)) {
			return e
		}
	}
	ascii := func(low, high int) bool {
		return len(head) >= 4 && head[low] != 0 && head[low+2] != 0 && head[high] == 0 && head[high+2] == 0
	}
	switch {
	case ascii(0, 1):
		return Encoding{utf16: little}
	case ascii(1, 0):
		return Encoding{utf16: big}
	}
	return Encoding{}
}

// Decode returns r as UTF-8 without a byte order mark. Anything but UTF-16 is left
// as it is, which costs a large log nothing.
func Decode(r io.Reader) io.Reader {
	buffered, head, _ := Peek(r)
	e := Sniff(head)
	_, _ = buffered.Discard(len(e.mark)) // it was peeked at, so this cannot fail
	if e.utf16 == nil {
		return buffered
	}
	return e.utf16.NewDecoder().Reader(buffered)
}

var declaredEncoding = regexp.MustCompile(`<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// DecodeXML is like Decode, and also follows an XML declaration. A byte order mark beats that.
func DecodeXML(r io.Reader) io.Reader {
	buffered, head, _ := Peek(r)
	if match := declaredEncoding.FindSubmatch(head); match != nil && Sniff(head) == (Encoding{}) {
		label := strings.ToLower(string(match[1]))
		if e, err := htmlindex.Get(label); err == nil && !strings.Contains(label, "utf") && !strings.Contains(label, "ascii") {
			return e.NewDecoder().Reader(buffered)
		}
	}
	return Decode(buffered)
}

// DecodeBytes is like Decode, for text in memory.
func DecodeBytes(data []byte) []byte {
	text, _ := io.ReadAll(Decode(bytes.NewReader(data))) // decoding replaces, and never fails
	return text
}

// ReadAll reads and decodes r. It stops one byte past limit, so a result that is
// longer than limit is a text that is too large.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(Decode(r), limit+1))
}

// Encode is the reverse of Decode.
func (e Encoding) Encode(text string) []byte {
	if e.utf16 != nil {
		text, _ = e.utf16.NewEncoder().String(text) // it replaces what it cannot encode
	}
	return []byte(e.mark + text)
}
