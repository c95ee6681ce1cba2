package filekind

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// A Tap lets a second reader see a stream that may hold a second form of evidence. What is
// written to it goes nowhere until that form shows, so most streams pay only for a search.
type Tap struct {
	read  func(io.Reader)
	shows func([]byte) bool

	kept    []byte // the latest bytes
	skipped int    // the line ends before them
	pipe    *io.PipeWriter
	sated   bool // the reader has returned
	reading sync.WaitGroup
}

const (
	mostKept  = 256 << 10 // a reader that starts within this sees the stream from its first byte
	leastKept = 4 << 10
	overlap   = 256 // the most that shows may need of two writes
)

// NewTap returns a tap that runs read on another goroutine once shows is true of some part of
// the stream. Blank lines stand in for the lines that read has missed, so their numbers hold.
func NewTap(read func(io.Reader), shows func([]byte) bool) *Tap {
	return &Tap{read: read, shows: shows}
}

// Write never fails.
func (t *Tap) Write(p []byte) (int, error) {
	if !t.Started() && (t.shows(p) || t.shows(slices.Concat(last(t.kept, overlap), p[:min(overlap, len(p))]))) {
		t.start()
	}
	if t.Started() {
		_, err := t.pipe.Write(p)
		t.sated = err != nil
	} else {
		t.keep(p)
	}
	return len(p), nil
}

func last(data []byte, n int) []byte { return data[max(len(data)-n, 0):] }

func (t *Tap) keep(p []byte) {
	if len(t.kept)+len(p) <= mostKept {
		t.kept = append(t.kept, p...)
		return
	}
	lines := func(text []byte) int { return bytes.Count(text, []byte("\n")) }
	t.skipped += lines(t.kept) + lines(p)
	if len(p) > leastKept {
		t.kept = t.kept[:0]
	}
	t.kept = append(t.kept[:0], last(t.kept, leastKept)...)
	t.kept = append(t.kept, last(p, leastKept)...)
	t.skipped -= lines(t.kept)
}

func (t *Tap) start() {
	rest, pipe := io.Pipe()
	t.pipe = pipe
	t.reading.Go(func() {
		defer rest.Close()
		t.read(io.MultiReader(io.LimitReader(lineEnds{}, int64(t.skipped)), bytes.NewReader(t.kept), rest))
	})
}

// Started reports whether the second form has shown.
func (t *Tap) Started() bool { return t.pipe != nil }

// Drain reads on from tee, which writes to t, for as long as t has a reader that wants more. It
// is for a first reader that stopped early.
func (t *Tap) Drain(tee io.Reader) {
	if !t.Started() {
		return
	}
	buf := make([]byte, 64<<10)
	for err := error(nil); err == nil && !t.sated; {
		_, err = tee.Read(buf)
	}
}

// Finish ends the stream, with err if it broke off, and waits for the reader.
func (t *Tap) Finish(err error) {
	if t.Started() {
		_ = t.pipe.CloseWithError(err) // it never fails
		t.reading.Wait()
	}
}

// lineEnds is a text of empty lines without end.
type lineEnds struct{}

func (lineEnds) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '\n'
	}
	return len(p), nil
}
