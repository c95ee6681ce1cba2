package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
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

func newSource(r io.Reader) source {
	return source{r: bufio.NewReaderSize(&textenc.Sticky{R: r}, 256<<10)}
}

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
