// Package xmltok cuts XML into tokens, as test runners really write it.
//
// encoding/xml is many times slower, stops at a control character, and does not
// normalise attributes. This tokenizer allocates nothing for a token, decodes only
// on request, expands no entity but the five predefined ones, and leaves nesting to
// its caller.
package xmltok

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// MaxToken bounds a tag or a run of text.
const MaxToken = 256 << 20

// ErrCut is the error for input that ends inside a token.
var ErrCut = errors.New("the input ends inside a tag")

// A Kind is a kind of token.
type Kind uint8

// The kinds. Comments, document types and other instructions are skipped.
const (
	Start Kind = iota
	End
	Text
	CData
	Declaration // <?xml ...?>
	Stray       // a < that starts no tag
)

// A Token is valid until the next call of its tokenizer.
type Token struct {
	Kind   Kind
	Data   []byte // the name, or the text as written
	Attrs  []Attr
	Closed bool // a start tag that ends in />
}

// An Attr is an attribute as written.
type Attr struct{ Name, Value []byte }

// A Tokenizer reads tokens from a stream of UTF-8.
type Tokenizer struct {
	r       io.Reader
	buf     []byte
	at      int   // of the first byte not consumed
	err     error // of r
	lines   int   // line ends before buf[counted]
	counted int
	token   Token
}

// New returns a tokenizer for r.
func New(r io.Reader) *Tokenizer { return &Tokenizer{r: r, buf: make([]byte, 0, 64<<10)} }

// Line returns the line of the first byte not consumed.
func (t *Tokenizer) Line() int {
	t.lines, t.counted = t.lines+bytes.Count(t.buf[t.counted:t.at], []byte("\n")), t.at
	return t.lines + 1
}

// Rest returns what is read and not consumed.
func (t *Tokenizer) Rest() []byte { return t.buf[t.at:] }

// Skip consumes n bytes of Rest.
func (t *Tokenizer) Skip(n int) { t.at += n }

// Err returns what stopped More: io.EOF at a clean end.
func (t *Tokenizer) Err() error { return t.err }

// More extends Rest, if it can. It at least doubles a long one, so that trying a
// token again stays linear.
func (t *Tokenizer) More() bool {
	if t.err == nil && len(t.Rest()) > MaxToken {
		t.err = fmt.Errorf("a tag or text is longer than the limit of %d MiB", MaxToken>>20)
	}
	if t.err != nil {
		return false
	}
	t.Line()
	had := copy(t.buf, t.Rest())
	t.buf, t.at, t.counted = slices.Grow(t.buf[:had], min(had, MaxToken+1-had)), 0, 0
	for len(t.buf) < cap(t.buf) && t.err == nil {
		var n int
		n, t.err = t.r.Read(t.buf[len(t.buf):cap(t.buf)])
		t.buf = t.buf[:len(t.buf)+n]
	}
	return len(t.buf) > had
}

// Next returns the next token, or io.EOF at the end.
func (t *Tokenizer) Next() (*Token, error) {
	for {
		size, skip := t.scan(t.Rest())
		switch {
		case size > 0:
			t.at += size
			if !skip {
				return &t.token, nil
			}
		case t.More():
		case len(t.Rest()) == 0 || !errors.Is(t.err, io.EOF):
			return nil, t.err
		case t.Rest()[0] == '<':
			return nil, ErrCut
		default:
			t.token.Kind, t.token.Data, t.at = Text, t.Rest(), len(t.buf)
			return &t.token, nil
		}
	}
}

// scan returns the size of the token that s starts with, or 0 if it needs more.
func (t *Tokenizer) scan(s []byte) (size int, skip bool) {
	tok := &t.token
	switch {
	case len(s) > 0 && s[0] != '<':
		n := max(bytes.IndexByte(s, '<'), 0)
		tok.Kind, tok.Data = Text, s[:n]
		return n, false
	case len(s) < 2:
		return 0, false
	case s[1] == '!':
		return t.scanBang(s)
	case s[1] == '?':
		tok.Kind = Declaration
		return through(s, "?>"), len(s) < 6 || string(s[:5]) != "<?xml" || class[s[5]] != space
	case s[1] == '/':
		return t.scanEnd(s), false
	}
	return t.scanStart(s), false
}

func through(s []byte, end string) int {
	if i := bytes.Index(s, []byte(end)); i >= 0 {
		return i + len(end)
	}
	return 0
}

func (t *Tokenizer) scanBang(s []byte) (size int, skip bool) {
	const cdata = "<![CDATA["
	switch {
	case bytes.HasPrefix(s, []byte("<!--")):
		return through(s, "-->"), true
	case len(s) < len(cdata):
		return 0, false
	case string(s[:len(cdata)]) == cdata:
		size = through(s, "]]>")
		t.token.Kind, t.token.Data = CData, s[len(cdata):max(size-len("]]>"), len(cdata))]
		return size, false
	case !bytes.HasPrefix(s, []byte("<!DOCTYPE")):
		return t.stray(s), false
	}
	depth, quote := 0, byte(0)
	for i, c := range s {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '<':
			depth++
		case c == '>':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return 0, false
}
