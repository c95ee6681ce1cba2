package buildlog

import (
	"bytes"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// This file is the fast path. Most lines start as the one before did, but for
// the digits of a timestamp, and go on with a plain message. They need no search
// for a location or a failure. The result must equal that of scanLine.

// A recentHead is the text before the label of the last message.
type recentHead struct {
	text     []byte
	fileAt   int // where the location starts; digits before it may differ
	location string

	stream                 logline.Stream
	streamStart, streamEnd int // the digits that name it may not differ
}

// cutFrom returns what follows the head in line.
func (h *recentHead) cutFrom(line []byte) (rest []byte, ok bool) {
	n := len(h.text)
	if n > 0 && bytes.HasPrefix(line, h.text) {
		return line[n:], true
	}
	if h.fileAt == 0 || n == 0 || len(line) < n || !bytes.Equal(line[h.fileAt:n], h.text[h.fileAt:]) {
		return nil, false
	}
	return line[n:], h.hasPrefixOf(line)
}

// hasPrefixOf reports whether line, which is long enough, starts as the head does up to its
// location, but for the digits of a timestamp or a counter.
func (h *recentHead) hasPrefixOf(line []byte) bool {
	prefix, line := h.text[:h.fileAt], line[:h.fileAt]
	// A date stays the same for long, so the start is compared a word at a time.
	const word = 8
	same := 0
	for same+word <= len(prefix) && [word]byte(prefix[same:]) == [word]byte(line[same:]) {
		same += word
	}
	for i := same; i < len(prefix); i++ {
		if prefix[i] != line[i] && (!logline.IsDigit(prefix[i]) || !logline.IsDigit(line[i])) {
			return false
		}
	}
	return h.stream == 0 || h.streamEnd <= len(line) && bytes.Equal(prefix[h.streamStart:h.streamEnd], line[h.streamStart:h.streamEnd])
}

// precedesSnippet reports whether line is code that clang quotes, behind the head's prefix.
func (h *recentHead) precedesSnippet(line []byte) bool {
	return len(h.text) > 0 && len(line) > h.fileAt && logline.IsSnippet(line[h.fileAt:]) && h.hasPrefixOf(line)
}

// indented holds what lies between a head and the value of each figure.
var indented = func() (texts [numLabels]string) {
	for l := range labels {
		texts[l] = "     " + labels[l].text + ": "
	}
	texts[labelSGPR] = "     TotalSGPRs: " // the spelling before clang 20 takes the slow path
	return texts
}()

// scanRepeat reports whether it took the line.
func (t *tokenizer) scanRepeat(line []byte) bool {
	text, ok := t.recent.cutFrom(line)
	if !ok {
		return false
	}
	text, marked := logline.CutSuffix(text, wholeMarker)
	l, value, rest, ok := t.nextFigure(text)
	if !ok || len(rest) > 0 {
		const lead = " Function Name: "
		if !logline.HasPrefix(text, lead) || !isPlainName(text[len(lead):]) {
			return false
		}
		l, value = labelName, t.addName(text[len(lead):])
	}
	t.messages = append(t.messages, message{t.recent.location, t.line, value, t.recent.stream, l, marked})
	return true
}

// scanFigures takes the lines that chunk starts with for as long as each plainly gives the next
// figure of a block, and returns the rest. It knows where such a line ends without a search.
func (t *tokenizer) scanFigures(chunk []byte) []byte {
	const ending = wholeMarker + "\n"
	for len(t.recent.text) > 0 && t.messages[len(t.messages)-1].label < labelLDS {
		text, ok := t.recent.cutFrom(chunk)
		if !ok {
			break
		}
		l, value, rest, ok := t.nextFigure(text)
		if !ok || !logline.HasPrefix(rest, ending) || logline.IsContinuation(rest[len(ending):]) {
			break
		}
		t.lines++
		t.messages = append(t.messages, message{t.recent.location, t.lines, value, t.recent.stream, l, true})
		chunk = rest[len(ending):]
	}
	return chunk
}

// nextFigure parses the start of text if it gives one of the figures that follow the last.
func (t *tokenizer) nextFigure(text []byte) (l label, figure int32, rest []byte, ok bool) {
	for l = t.messages[len(t.messages)-1].label + 1; l < numLabels; l++ {
		if !logline.HasPrefix(text, indented[l]) {
			continue
		}
		value := text[len(indented[l]):]
		if l == labelDynamicStack {
			rest, ok = bytes.CutPrefix(value, []byte("False"))
			return l, 0, rest, ok
		}
		n := logline.DigitsSize(value)
		figure, ok = parseNumber(value[:n])
		return l, figure, value[n:], ok
	}
	return 0, 0, nil, false
}

func isPlainName(s []byte) bool {
	return logline.HasPrefix(s, "_Z") && isWordByte(s[len(s)-1]) &&
		bytes.IndexByte(s, ' ') < 0 && bytes.IndexByte(s, '\r') < 0
}

func isWordByte(c byte) bool { return logline.IsLetter(c) || logline.IsDigit(c) || c == '_' }
