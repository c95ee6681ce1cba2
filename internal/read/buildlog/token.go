package buildlog

import (
	"bytes"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
)

// The marker follows every message, unless the linker printed it or flags turned
// it off. A category can precede its closing bracket.
const (
	marker      = " [-Rpass-analysis=kernel-resource-usage"
	wholeMarker = marker + "]"
)

// A message is one remark: "Label: value". Clang writes it in one piece, so it
// survives when lines tear. Several can end up on one line.
type message struct {
	location string // "file:line", or "" if the line gives none
	line     int
	// value is the figure or metrics.Unknown. For a name it is an index: into
	// the batch's names, and once assembled, into the kernels.
	value  int32
	stream logline.Stream
	label  label
	marked bool // followed by the marker
}

// An other is text that is no remark: a line, or the part of one beside a message.
type other struct {
	dialect.Line
	cued    rowSet
	damaged bool // it is a remark after all, but cut or wrapped
}

// A batch is what one chunk holds. Its lines count from the chunk's start.
type batch struct {
	messages    []message
	names       []string
	others      []other
	allocations []allocation
	lines       int    // line ends seen
	tail        []byte // a last line with no line end
}

// A tokenizer turns chunks into batches. Chunks are independent of each other.
type tokenizer struct {
	batch
	locator
	line   int // the current one
	recent recentHead
}

// tokenize overwrites chunk. The batch refers to it, and is valid until the next call.
func (t *tokenizer) tokenize(chunk []byte) *batch {
	t.batch = batch{messages: t.messages[:0], names: t.names[:0], others: t.others[:0], allocations: t.allocations[:0]}
	t.recent.text = nil
	chunk = logline.StripNULs(chunk)
	coloured := logline.HasEscapes(chunk)
	for len(chunk) > 0 {
		t.line = t.lines + 1
		line, rest, ended := t.cutLine(chunk)
		for ended && logline.IsContinuation(rest) {
			var more []byte
			more, rest, ended = t.cutLine(rest[logline.GitLabHeaderSize:])
			line = append(line, more...) // moves it down within chunk
		}
		if coloured {
			line = logline.StripEscapes(line)
		}
		if !ended && !logline.HasSuffix(line, "\r") {
			t.tail = line
		}
		line = logline.TrimEnd(line)
		if !t.scanRepeat(line) {
			t.scanLine(line)
		}
		chunk = rest
		if !coloured {
			chunk = t.scanFigures(chunk)
		}
	}
	return &t.batch
}

func (t *tokenizer) cutLine(s []byte) (line, rest []byte, ended bool) {
	i := bytes.IndexByte(s, '\n')
	if i < 0 {
		return s, nil, false
	}
	t.lines++
	return s[:i], s[i+1:], true
}

// scanLine handles any line. A carriage return starts it afresh, as it does on
// a terminal.
func (t *tokenizer) scanLine(line []byte) {
	for len(line) > 0 {
		var part []byte
		part, line, _ = bytes.Cut(line, []byte("\r"))
		t.scanPart(logline.TrimEnd(part))
	}
}

// longestLead is how much of the text before a label says whether it is a remark. Without a
// bound, a line of many labels that are none takes time by the square of its length.
const longestLead = 4 << 10

// scanPart visits each ": " in s, since every label ends in one. What lies before and
// after the messages is left to the other dialects.
func (t *tokenizer) scanPart(s []byte) {
	start := 0 // of the text that no message has taken
	for colon := nextColon(s, 0); colon >= 0; {
		next := nextColon(s, colon+1)
		if lead, l, ok := cutLabel(s[start:colon]); ok {
			end := next // a value holds no ": "
			if end < 0 {
				end = len(s)
			}
			near := lead[max(len(lead)-longestLead, 0):]
			isWhole, cued := len(near) == len(lead), cuedBy(near)
			size := t.scanMessage(near, l, s[colon+1:end], next < 0, start == 0 && isWhole && cued == 0)
			if size > 0 && !isWhole {
				cued = cuedBy(lead)
			}
			if size > 0 && cued != 0 {
				t.others = append(t.others, other{Line: dialect.Line{Text: lead, Number: t.line}, cued: cued})
			}
			if size > 0 {
				start = colon + 1 + size
			}
		}
		colon = next
	}
	t.leave(s, start)
}

// leave hands over what follows the messages of a line, which end at start.
func (t *tokenizer) leave(line []byte, start int) {
	switch s := line[start:]; {
	case len(s) == 0:
	// The end of a remark whose start is elsewhere. With a ": " it may be a whole one,
	// with a label that a later clang added.
	case logline.HasSuffix(s, wholeMarker[1:]) && !bytes.Contains(s, []byte(": ")):
		t.addDamaged(line)
	case !logline.IsSnippet(s) && !t.recent.precedesSnippet(s):
		s = logline.PlainBlanks(s)
		cued := cuedBy(s)
		if cued&allocatorRow != 0 {
			t.scanAllocation(s)
		}
		t.others = append(t.others, other{Line: dialect.Line{Text: s, Number: t.line, Unended: t.tail != nil}, cued: cued})
	}
}

// nextColon returns the offset of the first colon from the given one on that is
// followed by a space or ends s, or -1.
func nextColon(s []byte, from int) int {
	for {
		i := bytes.IndexByte(s[from:], ':')
		if i < 0 {
			return -1
		}
		from += i + 1
		if from == len(s) || s[from] == ' ' {
			return from - 1
		}
	}
}

// scanMessage handles a label between lead and rest, and returns how much of
// rest belongs to it. atEnd says that the line ends with rest, and atStart that
// nothing of note precedes lead.
func (t *tokenizer) scanMessage(lead []byte, l label, rest []byte, atEnd, atStart bool) int {
	head := logline.TrimEnd(lead)
	value, size, marked := cutMarker(rest)
	location, fileAt := t.locate(head)
	figure, sound := parseValue(l, value)
	sound = sound && (marked || atEnd)

	quoted := logline.IsSourceText(logline.TrimPrefixes(head))
	fromClang := marked || (location != "" || logline.HasSuffix(head, "remark:")) && !quoted
	switch {
	case fromClang && !sound:
		t.addDamaged(append([]byte(labels[l].text+":"), rest...))
		return size
	case !fromClang && (!sound || !looksPasted(lead, l, value, figure)):
		return 0
	}

	if l == labelName {
		figure = t.addName(value)
	}
	stream, streamStart, streamEnd := logline.StreamOf(head)
	t.messages = append(t.messages, message{location, t.line, figure, stream, l, marked})
	if atStart && len(head) > 0 && (location != "" || marked) && !quoted {
		t.recent = recentHead{head, fileAt, location, stream, streamStart, streamEnd}
	}
	return size
}

// addName returns the index of a copy of name.
func (t *tokenizer) addName(name []byte) int32 {
	t.names = append(t.names, string(name))
	return int32(len(t.names) - 1)
}

func (t *tokenizer) addDamaged(text []byte) {
	t.others = append(t.others, other{Line: dialect.Line{Text: text, Number: t.line}, damaged: true})
}
