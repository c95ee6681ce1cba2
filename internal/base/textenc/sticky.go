package textenc

import (
	"bufio"
	"io"
)

// HeadSize is how much of a stream [Peek] shows.
const HeadSize = 4096

// Peek returns r buffered, and its first bytes, which are valid until the next read. An error
// that came before HeadSize bytes recurs after them.
func Peek(r io.Reader) (buffered *bufio.Reader, head []byte, err error) {
	buffered = bufio.NewReaderSize(&Sticky{R: r}, HeadSize)
	head, err = buffered.Peek(HeadSize)
	return buffered, head, err
}

// A Sticky reader repeats its first error. bufio hands an error out only once, and
// one that a Peek has met must not turn into a clean end.
type Sticky struct {
	R   io.Reader
	Err error
}

func (s *Sticky) Read(p []byte) (n int, err error) {
	if s.Err == nil {
		n, s.Err = s.R.Read(p)
	}
	return n, s.Err
}
