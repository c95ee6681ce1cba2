// Package textenc reads text as editors and shells save it, and writes it back
// the same way.
package textenc

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is how a text is saved. The zero value is UTF-8 with no mark.
type Encoding struct {
	mark  string            // the byte order mark
	utf16 encoding.Encoding // nil for UTF-8
}

var marked = []Encoding{
	{"\ufeff", nil},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Sniff returns the encoding that the mark at the start of head names.
func Sniff(head []byte) Encoding {
	for _, e := range marked {
		if bytes.HasPrefix(head, []byte(e.mark)) {
			return e
		}
	}
	return Encoding{}
}

// ErrNoMark is the error for a text of which [LacksMark] is true.
var ErrNoMark = errors.New("the text seems to be UTF-16 with no byte order mark; save it as UTF-8")

// LacksMark reports whether head starts like UTF-16 with no mark. Such a text is refused: read as
// UTF-8, it would seem to say nothing. An array of 16-bit numbers can start alike, but has no words.
func LacksMark(head []byte) bool {
	if len(head) < 4 || bytes.Count(head[:4], []byte{0}) != 2 || head[0]|head[2] != 0 && head[1]|head[3] != 0 {
		return false
	}
	return !IsBinary(head) && bytes.ContainsAny(head, " \n\"")
}

// IsBinary reports whether head has too many control characters to be text. A log
// can have a few, and any number of NULs.
func IsBinary(head []byte) bool {
	const backspace, carriageReturn, escape = 8, 13, 27
	controls := 0
	for _, c := range head {
		if c != 0 && c < ' ' && c != escape && (c < backspace || c > carriageReturn) {
			controls++
		}
	}
	return controls > len(head)/50
}

// Decode returns r as UTF-8 without a byte order mark. Anything but UTF-16 is left
// as it is, which costs a large log nothing. Reading it may fail with [ErrNoMark].
func Decode(r io.Reader) io.Reader {
	buffered, head, _ := Peek(r)
	e := Sniff(head)
	switch {
	case LacksMark(head):
		return &Sticky{Err: ErrNoMark}
	case e.utf16 != nil:
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	_, _ = buffered.Discard(len(e.mark)) // it was peeked at, so this cannot fail
	return buffered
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

// DecodeBytes is like Decode, for text in memory. It leaves a text that [LacksMark] as it is.
func DecodeBytes(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // decoding replaces, and never fails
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
