package junit

import (
	"fmt"
	"io"

	"github.com/spillstat/spillstat/metrics"
)

// DefaultRowPrefix starts each result row.
const DefaultRowPrefix = "ROCKE_RESULT"

// A Reader reads JUnit reports and result rows. The zero value is ready.
type Reader struct {
	RowPrefix string    // if empty, DefaultRowPrefix
	Manifest  *Manifest // if not nil, it gives tests their tier and evidence
	// Around, if not nil, gets the text outside the reports and rows, such as a build's log. Each
	// line keeps its number.
	Around io.Writer
	// OnCase, if not nil, is told of each case as it ends.
	OnCase func(class, name string, red bool)
}

// Notes are what a file shows besides its results.
type Notes struct {
	Tests    int           // how many were visited
	Gaps     []metrics.Gap // with any, results may be missing
	Warnings []string
}

// Add takes in the notes of another file.
func (n *Notes) Add(other Notes) {
	n.Tests += other.Tests
	n.Gaps, n.Warnings = append(n.Gaps, other.Gaps...), append(n.Warnings, other.Warnings...)
}

// Read reads with the zero [Reader].
func Read(r io.Reader, name string, visit func(*Test)) Notes { return Reader{}.Read(r, name, visit) }

// Read calls visit for each test of r, as its suite ends. The test is valid during
// the call, and memory follows the largest suite. The name is used in notes only.
//
// A file can hold several documents, with log lines around them, in UTF-8, UTF-16 or
// the encoding that it declares. One that is damaged, cut or empty gives what it
// holds, and a gap. Entities are never expanded. Elements may nest 256 deep, and a file may
// have five million cases and suites.
func (rd Reader) Read(r io.Reader, name string, visit func(*Test)) Notes {
	var (
		spare []Test // of the last suite, to be filled again
		index map[testKey]int
	)
	p := newParser()
	p.onCase = func(s *suite, c *testCase) {
		if s.tests == nil {
			s.tests, s.index, spare, index = spare, index, nil, nil
		}
		s.add(c)
	}
	return rd.parse(r, name, p, func(s *suite, _ bool) {
		for i := range s.tests {
			visit(&s.tests[i])
		}
		const mostReused = 1 << 14 // clearing a larger map would slow small suites
		if s.index != nil && len(s.index) < mostReused {
			clear(s.index)
			spare, index = s.tests[:0], s.index
		}
	})
}

// parse runs p, and hands each finished suite to done.
func (rd Reader) parse(r io.Reader, name string, p *parser, done func(s *suite, hiddenFailure bool)) Notes {
	var notes Notes
	var short []metrics.Gap
	if onCase := p.onCase; rd.OnCase != nil {
		p.onCase = func(s *suite, c *testCase) {
			outcome, _ := c.outcome(s)
			rd.OnCase(c.class, c.name, outcome.IsRed())
			onCase(s, c)
		}
	}
	p.onSuite = func(s *suite) {
		hiddenFailure := s.finish()
		if s.isShort() && short == nil && !p.hasOwnTally {
			short = []metrics.Gap{{
				Input: name, Cause: fmt.Sprintf("suite %.80q declares %d tests, and holds %d", s.name, s.count("tests"), s.cases),
				Cure: "the runner may have stopped early, or the report was cut; run the tests again",
			}}
		}
		for i := range s.tests {
			rd.Manifest.Apply(&s.tests[i])
		}
		notes.Tests += len(s.tests) + len(s.kept)
		done(s, hiddenFailure)
	}
	notes.Gaps = rd.walk(r, name, p)
	p.endSuite() // cases outside any suite
	notes.Gaps = append(notes.Gaps, short...)
	return notes
}
