package remark

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

type gapKind uint8

const (
	gapFailed     gapKind = iota // a compile failed
	gapClipped                   // the CI system dropped output
	gapDamaged                   // a remark was wrapped or split
	gapCutShort                  // a block lacks lines
	gapOrphan                    // figures lack a name
	gapUnreadable                // reading stopped early

	numGapKinds
)

const wholeLog = "give the build's whole output, unfiltered, with stdout and stderr together (2>&1)"

var gapKinds = [numGapKinds]struct{ quoting, cure string }{
	gapFailed: {
		quoting: "the build failed, so kernels may be missing",
		cure:    "fix the build, then check the log of a full rebuild",
	},
	gapClipped: {
		quoting: "the log was clipped, so kernels may be missing",
		cure:    "save the build's output to a file inside the job (make 2>&1 | tee metrics.log) and check that file",
	},
	gapDamaged: {
		quoting: "a remark is cut or wrapped",
		cure:    "keep each remark on one line: build with -fmessage-length=0, and do not copy the log from a screen",
	},
	gapCutShort: {cure: wholeLog},
	gapOrphan:   {cure: wholeLog},
}

// gapsPerKind is how many gaps of one kind are listed. The rest are counted.
const gapsPerKind = 3

// A gapList collects the gaps of one input.
type gapList struct {
	input  string
	listed [numGapKinds][]metrics.Gap
	count  [numGapKinds]int
}

func (g *gapList) add(kind gapKind, line int, cause string) {
	g.count[kind]++
	if g.count[kind] <= gapsPerKind {
		g.listed[kind] = append(g.listed[kind], metrics.Gap{Input: g.input, Line: line, Cause: cause, Cure: gapKinds[kind].cure})
	}
}

func (g *gapList) addNote(n note, line int) {
	g.add(n.kind, line, gapKinds[n.kind].quoting+": "+n.text)
}

// all returns the gaps by kind, the likeliest root cause first, and then by line.
func (g *gapList) all() []metrics.Gap {
	var all []metrics.Gap
	for kind, gaps := range g.listed {
		slices.SortStableFunc(gaps, func(a, b metrics.Gap) int { return cmp.Compare(a.Line, b.Line) })
		if more := g.count[kind] - len(gaps); more > 0 {
			gaps[len(gaps)-1].Cause += fmt.Sprintf(" (and %d more like it)", more)
		}
		all = append(all, gaps...)
	}
	return all
}

// excerpt returns a line of the log, short enough for a message.
func excerpt(line []byte) string {
	const most = 200
	if len(line) <= most {
		return strings.ToValidUTF8(strings.TrimSpace(string(line)), "?")
	}
	return strings.ToValidUTF8(string(line[:most/2])+" … "+string(line[len(line)-most/2:]), "?")
}
