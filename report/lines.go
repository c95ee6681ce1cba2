package report

import (
	"bytes"
	"encoding/json"

	"github.com/spillstat/spillstat/metrics"
)

// kernelLines takes the kernels that stand one on a line, as Write puts them, without the
// decoder. It leaves the last one, and all from the first line that is laid out in another way or
// has a fault. To the decoder that is the start of the array, so it alone words every error.
func (p *parser) kernelLines(kernels *pile[metrics.Kernel]) {
	if !p.decoderIsEmpty() {
		return
	}
	var scanner lineScanner
	for kernels.count < maxElements {
		line, size := p.source.peekElement()
		k, ok := scanner.kernel(line)
		if !ok {
			k, ok = decodeLine(line)
		}
		if !ok {
			return
		}
		p.source.discard(size)
		p.source.lineEnds++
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
// line end before it up to that comma. The line is nil unless another element follows it.
func (s *source) peekElement() (line []byte, size int) {
	const nextElement = "\n    {"
	for _, want := range [...]int{s.r.Buffered(), s.r.Size()} {
		data, _ := s.r.Peek(want) // an error is left for the decoder
		rest, ok := bytes.CutPrefix(bytes.TrimPrefix(data, []byte("\r")), []byte("\n    "))
		end := bytes.IndexByte(rest, '\n')
		if !ok || end < 0 || !bytes.HasPrefix(rest[end:], []byte(nextElement)) {
			continue
		}
		if line, ok = bytes.CutSuffix(bytes.TrimSuffix(rest[:end], []byte("\r")), []byte(",")); ok {
			return line, len(data) - len(rest) + len(line) + len(",")
		}
	}
	return nil, 0
}
