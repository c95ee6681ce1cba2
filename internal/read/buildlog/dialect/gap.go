package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A GapKind is a reason why a log is incomplete. It decides the cure that is offered.
type GapKind uint8

// The kinds of gap, with the likeliest root cause first.
const (
	Failed       GapKind = iota // a compile failed
	Clipped                     // the CI system dropped output
	Unfinished                  // the progress of a build stops short
	Damaged                     // a remark was wrapped or split
	CutShort                    // a block lacks lines
	Orphan                      // figures lack a name
	Callee                      // a spill belongs to kernels that are not known
	ForeignSpill                // a compiler whose figures are not read says that a kernel spills
	Unreadable                  // reading stopped early

	numGapKinds
)

const wholeLog = "give the build's whole output, unfiltered, with stdout and stderr together (2>&1)"

var gapKinds = [numGapKinds]struct{ quoting, cure string }{
	Failed: {
		quoting: "the build failed, so kernels may be missing",
		cure:    "fix the build, then check the log of a full rebuild",
	},
	Clipped: {
		quoting: "the log was clipped, so kernels may be missing",
		cure: "save the build's output to a file inside the job (make 2>&1 | tee metrics.log) and check that file; " +
			"with Bazel, raise --experimental_ui_max_stdouterr_bytes",
	},
	Unfinished: {
		quoting: "the build did not finish, so kernels may be missing; its progress ends at",
		cure:    "let the build run to its end, and give its whole output",
	},
	Damaged: {
		quoting: "a remark is cut or wrapped",
		cure:    "keep each remark on one line: build with -fmessage-length=0, and do not copy the log from a screen",
	},
	ForeignSpill: {
		quoting: "a kernel spills, and this compiler's figures are not read",
		cure:    "cure the spill; to judge the other kernels alone, check their binary or leave this compiler's output out",
	},
	CutShort: {cure: wholeLog},
	Orphan:   {cure: wholeLog},
	Callee:   {cure: "check the linked binary, with --max scratch=BYTES"},
}

// GapsPerKind is how many gaps of one kind are listed. The rest are counted.
const GapsPerKind = 3

// Gaps collects the gaps of one log. The zero value is ready.
type Gaps struct {
	listed [numGapKinds][]metrics.Gap
	count  [numGapKinds]int
}

// Add records a gap at a line.
func (g *Gaps) Add(kind GapKind, line int, cause string) {
	g.count[kind]++
	if g.count[kind] <= GapsPerKind {
		g.listed[kind] = append(g.listed[kind], metrics.Gap{Line: line, Cause: cause, Cure: gapKinds[kind].cure})
	}
}

// Quote records a gap that the text of a line shows.
func (g *Gaps) Quote(kind GapKind, line int, text []byte) {
	g.Add(kind, line, gapKinds[kind].quoting+": "+Excerpt(text))
}

// Join adds the gaps of other.
func (g *Gaps) Join(other *Gaps) {
	for kind, gaps := range other.listed {
		for _, gap := range gaps {
			g.Add(GapKind(kind), gap.Line, gap.Cause)
		}
		g.count[kind] += other.count[kind] - len(gaps)
	}
}

// Has reports whether there is a gap of the kind.
func (g *Gaps) Has(kind GapKind) bool { return g.count[kind] > 0 }

// All returns the gaps of the named input, by kind and then by line.
func (g *Gaps) All(input string) []metrics.Gap {
	var all []metrics.Gap
	for kind, gaps := range g.listed {
		slices.SortStableFunc(gaps, func(a, b metrics.Gap) int { return cmp.Compare(a.Line, b.Line) })
		all = append(all, gaps...)
		if more := g.count[kind] - len(gaps); more > 0 {
			all[len(all)-1].Cause += fmt.Sprintf(" (and %d more like it)", more)
		}
	}
	for i := range all {
		all[i].Input = input
	}
	return all
}

// Excerpt returns a line of the log, short enough for a message.
func Excerpt(line []byte) string {
	const most = 200
	if len(line) <= most {
		return strings.ToValidUTF8(strings.TrimSpace(string(line)), "?")
	}
	return strings.ToValidUTF8(string(line[:most/2])+" … "+string(line[len(line)-most/2:]), "?")
}
