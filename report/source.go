package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/metrics"
)

// opensKernels matches how Write and Line open the array of kernels.
var opensKernels = regexp.MustCompile(`"kernels": ?\[`)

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
	if at := opensKernels.FindIndex(data); at != nil {
		data = data[:at[1]]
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

// kernelLines takes the kernels that stand one on a line, as Write puts them, without the
// decoder. It leaves the last one, and all from the first line that is laid out in another way or
// has a fault. To the decoder that is the start of the array, so it alone words every error.
func (p *parser) kernelLines(kernels *pile[metrics.Kernel]) {
	if !p.decoderIsEmpty() {
		return
	}
	var scanner lineScanner
	for kernels.count < maxElements {
		line, size, lineEnds := p.source.peekElement()
		k, ok := scanner.kernel(line)
		if !ok {
			k, ok = decodeLine(line)
		}
		if !ok {
			return
		}
		p.source.discard(size)
		p.source.lineEnds += lineEnds
		kernels.add(k)
	}
}

func (p *parser) decoderIsEmpty() bool {
	n, _ := p.decoder.Buffered().Read(make([]byte, 1))
	return n == 0
}

func decodeLine(line []byte) (metrics.Kernel, bool) {
	var element any
	if json.Unmarshal(line, &element) != nil {
		return metrics.Kernel{}, false
	}
	k, err := parseKernel(element)
	return k, err == nil
}

// peekElement returns the next line without its indent and its comma, and its size from the
// line end before it up to that comma. The line is nil unless another element follows it. In
// [Report.Line], a tab stands for the line end.
func (s *source) peekElement() (line []byte, size, lineEnds int) {
	const nextElement = "\n    {"
	for _, want := range [...]int{s.r.Buffered(), s.r.Size()} {
		data, _ := s.r.Peek(want) // an error is left for the decoder
		if rest, ok := bytes.CutPrefix(data, []byte("\t")); ok {
			if end := bytes.IndexByte(rest, '\t'); end > 0 && bytes.HasPrefix(rest[end-1:], []byte(",\t{")) {
				return rest[:end-1], len("\t") + end, bytes.Count(rest[:end], []byte("\n"))
			}
		}
		rest, ok := bytes.CutPrefix(bytes.TrimPrefix(data, []byte("\r")), []byte("\n    "))
		end := bytes.IndexByte(rest, '\n')
		if !ok || end < 0 || !bytes.HasPrefix(rest[end:], []byte(nextElement)) {
			continue
		}
		if line, ok = bytes.CutSuffix(bytes.TrimSuffix(rest[:end], []byte("\r")), []byte(",")); ok {
			return line, len(data) - len(rest) + len(line) + len(","), 1
		}
	}
	return nil, 0, 0
}
