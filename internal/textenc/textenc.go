// Package textenc reads text as editors and shells save it.
package textenc

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// Decode returns r as UTF-8 without a byte order mark. UTF-16 is known by its
// mark, or by starting with two ASCII characters. Anything else is left as it
// is, which costs a large log nothing.
func Decode(r *bufio.Reader) io.Reader {
	head, _ := r.Peek(4) // a read error recurs on the next read
	utf16 := func(order unicode.Endianness) io.Reader {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(r)
	}
	ascii := func(low, high int) bool {
		return len(head) == 4 && head[low] != 0 && head[low+2] != 0 && head[high] == 0 && head[high+2] == 0
	}
	switch {
	case bytes.HasPrefix(head, []byte("\ufeff")):
		_, _ = r.Discard(len("\ufeff")) // buffered, so it cannot fail
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || ascii(0, 1):
		return utf16(unicode.LittleEndian)
	case bytes.HasPrefix(head, []byte("\xfe\xff")) || ascii(1, 0):
		return utf16(unicode.BigEndian)
	}
	return r
}
