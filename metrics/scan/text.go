package scan

import (
	"bufio"
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

const giveAnInput = "give a build log, a binary with GPU code, or a build folder"

// text reads a file that is no container. Its start says which form it mainly has, and a second
// reader looks on for another: a log can hold test results, and they can be followed by a log.
func (p place) text(raw *bufio.Reader) result {
	start, _ := raw.Peek(textenc.HeadSize)
	head := textenc.DecodeBytes(start)
	var magic [filekind.MagicSize]byte // start is valid only until raw is read
	copy(magic[:], start)
	source := &textenc.Sticky{R: raw}
	var r result
	json, foreign := filekind.OfJSON(head), filekind.ForeignTests(p.FileName(), head)
	switch {
	case foreign != nil:
		r = p.unreadTests(foreign.Skim(textenc.Decode(source), p.Name))
	case json == filekind.Report:
		r = p.stored(textenc.Decode(source))
	case filekind.StartsTests(p.FileName(), head, junit.DefaultRowPrefix):
		r = p.testsAndLog(source)
	case json == filekind.MaybeReport || json != filekind.NoJSON && !p.Among:
		r = p.storedOrLog(source, head)
	default:
		r = p.logAndTests(textenc.Decode(source), source, head)
	}
	// A file that breaks off may have had kernels further on.
	if source.Err != nil && !errors.Is(source.Err, io.EOF) && len(r.gaps) == 0 {
		r.add(p.failed(source.Err))
	}
	if p.Among && r.isEmpty() {
		r.add(p.leftover(magic[:], head))
	}
	return r
}

// testsAndLog reads a test report, and the text around it as a log. Remarks in a test's output
// are not of the build.
func (p place) testsAndLog(source *textenc.Sticky) result {
	var log result
	around := p
	around.Among, around.Size = true, 0
	tap := filekind.NewTap(func(text io.Reader) { log = around.log(text, nil) }, func(text []byte) bool { return !filekind.IsBlank(text) })
	buffered := bufio.NewWriterSize(tap, 64<<10)
	r := p.tests(source, buffered)
	_ = buffered.Flush() // a tap never fails
	tap.Finish(nil)
	if !log.isEmpty() {
		r.add(log)
	}
	return r
}

// logAndTests reads text as a log, and any test report that starts further on.
func (p place) logAndTests(text io.Reader, source *textenc.Sticky, head []byte) result {
	var tests result
	tap := filekind.TapTests(p.FileName(), junit.DefaultRowPrefix, func(text io.Reader) { tests = p.tests(text, nil) })
	text = io.TeeReader(text, tap)
	r := p.log(text, head)
	tap.Drain(text)
	tap.Finish(source.Err)
	// The log of a build may quote the start of a report, in a compiler's message.
	if len(tests.tests) > 0 || r.isEmpty() {
		r.add(tests)
	}
	return r
}

// storedOrLog reads JSON that does not say at its start what it is.
func (p place) storedOrLog(source *textenc.Sticky, head []byte) result {
	var stored result
	tap := filekind.NewTap(func(text io.Reader) { stored = p.stored(text) }, func([]byte) bool { return true })
	text := io.TeeReader(textenc.Decode(source), tap)
	r := p.logAndTests(text, source, head)
	tap.Drain(text) // a long line ends a log, and not a report
	tap.Finish(source.Err)
	if len(stored.stored) > 0 || !p.Among && len(r.groups)+len(r.tests) == 0 {
		return stored
	}
	return r
}

func (p place) tests(raw io.Reader, around io.Writer) result {
	r := p.nothing("this is a test report, and holds no test either", "")
	notes := junit.Reader{Around: around}.Read(raw, p.Name, func(t *junit.Test) { r.tests = append(r.tests, *t) })
	r.gaps, r.warnings = notes.Gaps, notes.Warnings
	if notes.Tests == 0 && len(notes.Gaps) == 0 {
		r.spoilt = []metrics.Gap{filekind.EmptyShard(p.Name)}
	}
	return r
}

func (p place) unreadTests(run filekind.UnreadRun) result {
	if p.Among {
		return result{unreadRuns: []filekind.UnreadRun{run}}
	}
	return p.failed(run.Gap)
}

func (r *result) readTests() *filekind.ReadTests {
	read := new(filekind.ReadTests)
	for i := range r.tests {
		t := &r.tests[i]
		read.Add(t.Class, t.Name, t.Outcome.IsRed())
	}
	return read
}

// settleUnreadTests makes a gap of each report of tests that was lost or is not read. Beside kernels
// alone, the tests are not what the input is for.
func (r *result) settleUnreadTests() {
	if len(r.tests) > 0 {
		r.gaps = append(r.gaps, r.spoilt...)
	}
	if len(r.unreadRuns) == 0 || len(r.tests) == 0 && len(r.groups) > 0 {
		return
	}
	read := r.readTests()
	for i := range r.unreadRuns {
		if !read.Cover(&r.unreadRuns[i]) {
			r.gaps = append(r.gaps, r.unreadRuns[i].Gap)
		}
	}
}
