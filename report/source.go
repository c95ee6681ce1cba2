package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// kernelsStart is how Write opens the array of kernels.
const kernelsStart = `"kernels": [`

// A source counts the lines that the decoder has taken, and keeps it from
// buffering a value without end.
type source struct {
	r         *bufio.Reader
	lineEnds  int
	valueSize int
	err       error // other than io.EOF
}

func newSource(r io.Reader) source { return source{r: bufio.NewReaderSize(&sticky{r: r}, 256<<10)} }

// Read stops where the kernels start, so that they can be taken without the decoder.
func (s *source) Read(p []byte) (int, error) {
	if s.valueSize > maxValueSize {
		s.err = fmt.Errorf("a value is longer than the limit of %d MiB", maxValueSize>>20)
		return 0, s.err
	}
	_, err := s.r.Peek(1)
	data, _ := s.r.Peek(min(len(p), s.r.Buffered()))
	if at := bytes.Index(data, []byte(kernelsStart)); at >= 0 {
		data = data[:at+len(kernelsStart)]
	}
	n := copy(p, data)
	s.discard(n)
	s.lineEnds += bytes.Count(p[:n], []byte("\n"))
	s.valueSize += n
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// discard passes over bytes that were peeked at, which cannot fail.
func (s *source) discard(n int) { _, _ = s.r.Discard(n) }

// A sticky repeats its reader's first error, which a bufio.Reader would report only once.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
