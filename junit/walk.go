package junit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/base/xmltok"
	"github.com/spillstat/spillstat/metrics"
)

const (
	maxDepth = 256
	mostGaps = 3
)

// maxResults bounds the cases, suites and rows of one file. Tests lower it.
var maxResults = 5_000_000

var errTooMany = fmt.Errorf("the file has more than the limit of %d cases and suites", maxResults)

// A walker finds the documents of a file, and mends their nesting.
type walker struct {
	name     string
	marker   []byte  // that starts a result row
	parser   *parser // gets the elements, always properly nested
	tokens   *xmltok.Tokenizer
	names    []byte    // of the open elements, joined
	starts   []int     // of each in names
	declared bool      // a declaration awaits its root
	isLog    bool      // there was text outside the documents
	around   io.Writer // takes that text; may be nil
	passed   int       // line ends that it has taken
	results  int       // suites, cases and rows
	rows     rowSuite
	gaps     []metrics.Gap
}

// walk feeds p, and returns the signs that results are missing.
func (rd Reader) walk(r io.Reader, name string, p *parser) []metrics.Gap {
	w := walker{name: name, marker: []byte(cmp.Or(rd.RowPrefix, DefaultRowPrefix) + "|"), parser: p, around: rd.Around, tokens: xmltok.New(textenc.DecodeXML(r))}
	err := w.run()
	switch {
	case errors.Is(err, xmltok.ErrCut), errors.Is(err, io.EOF) && (len(w.starts) > 0 || w.declared):
		w.cutShort()
	case !errors.Is(err, io.EOF):
		w.gap("cannot read further: "+err.Error(), "")
	case w.results == 0 && len(w.gaps) == 0:
		w.gaps = []metrics.Gap{{Input: name, Cause: "no test report found: the file is empty, or has no testsuite and no result row", Cure: runnerDied, Empty: true}}
	}
	w.abandon()
	w.endRows()
	return w.gaps
}

const runnerDied = "the runner may have been killed, or its disk full; run the tests again"

func (w *walker) gap(cause, cure string) {
	if len(w.gaps) < mostGaps {
		w.gaps = append(w.gaps, metrics.Gap{Input: w.name, Line: w.tokens.Line(), Cause: cause, Cure: cure})
	}
}

func (w *walker) cutShort() { w.gap("the report is cut short, so results may be missing", runnerDied) }

func (w *walker) run() error {
	for {
		if w.results > maxResults {
			return errTooMany
		}
		if len(w.starts) == 0 && (!w.declared || w.textFollows()) {
			if err := w.skipToDocument(); err != nil {
				return err
			}
		}
		t, err := w.tokens.Next()
		if err != nil {
			return err
		}
		switch t.Kind {
		case xmltok.Declaration:
			if len(w.starts) > 0 || w.declared {
				w.cutShort()
				w.abandon()
			}
			w.declared = true
		case xmltok.Start:
			if len(w.starts) == maxDepth {
				return fmt.Errorf("elements nest deeper than the limit of %d", maxDepth)
			}
			w.open(t)
		case xmltok.End:
			w.close(t.Data)
		case xmltok.Stray:
			w.gap("the XML is damaged: a < starts no valid tag", "")
			fallthrough
		default:
			if len(w.starts) > 0 {
				w.parser.text(t)
			}
		}
	}
}

func (w *walker) open(t *xmltok.Token) {
	if len(w.starts) == 0 {
		w.endRows()
	}
	w.declared = false
	if isReportElement(t.Data) {
		w.results++
	}
	w.parser.start(t)
	if t.Closed {
		w.parser.end()
		return
	}
	w.starts, w.names = append(w.starts, len(w.names)), append(w.names, t.Data...)
}

func isReportElement(name []byte) bool {
	local := string(xmltok.Local(name))
	return local == "testsuites" || local == "testsuite" || local == "testcase"
}

// close ends the innermost element of that name, and any left open inside it.
func (w *walker) close(name []byte) {
	end := len(w.names)
	for depth := len(w.starts) - 1; depth >= 0; depth, end = depth-1, w.starts[depth] {
		if !bytes.Equal(w.names[w.starts[depth]:end], name) {
			continue
		}
		if last := len(w.starts) - 1; depth < last {
			w.gap(fmt.Sprintf("the XML is damaged: <%.80s> is not closed", w.names[w.starts[last]:]), "")
		}
		w.closeTo(depth)
		return
	}
	w.gap(fmt.Sprintf("the XML is damaged: </%.80s> closes nothing", name), "")
}

func (w *walker) abandon() {
	if len(w.starts) > 0 {
		w.parser.breakOff()
		w.closeTo(0)
	}
}

func (w *walker) closeTo(depth int) {
	for len(w.starts) > depth {
		last := len(w.starts) - 1
		w.names, w.starts = w.names[:w.starts[last]], w.starts[:last]
		w.parser.end()
	}
}
