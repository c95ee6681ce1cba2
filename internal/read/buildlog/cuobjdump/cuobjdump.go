// Package cuobjdump reads the output of cuobjdump -res-usage.
//
//	arch = sm_90
//	...
//	 Function axpy:
//	  REG:32 STACK:640 SHARED:0 LOCAL:0 CONSTANT[0]:364 TEXTURE:0 SURFACE:0 SAMPLER:0
//
// The listing of a bare cubin has no arch line. No listing gives spills, and a stack of 0
// does not rule them out: that is also what it prints for a recursive callee, and for code
// that is not linked yet.
package cuobjdump

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

const (
	archCue     = "arch = "
	listingCue  = "Resource usage:"
	functionCue = "Function "
	figuresCue  = " STACK:"
	unlinkedCue = "ptxasOptions = "
)

// Cues are the texts by which a line may be of this dialect.
var Cues = []string{archCue, listingCue, functionCue, figuresCue, unlinkedCue}

// New returns a reader of this dialect.
func New(f *dialect.Findings) dialect.Reader {
	return &reader{Findings: f, listings: map[logline.Stream]*listing{}}
}

type reader struct {
	*dialect.Findings
	listings map[logline.Stream]*listing
	latest   *listing // the one that had the last line
	unlinked bool
}

// A listing is where one run of cuobjdump has got to.
type listing struct {
	isOpen       bool   // its heading was seen
	arch, target string // the last one announced, and that of the current cubin
	function     string // awaits its figures
	line         int    // of the function
}

func (r *reader) Take(line dialect.Line) bool {
	if arch, ok := line.After(archCue); ok && target.IsNVIDIA(arch) && target.CheckName(arch) == nil {
		r.listingOf(line).arch = strings.TrimSuffix(arch, "f")
	} else if rest, ok := line.After(listingCue); ok && rest == "" {
		l := r.listingOf(line)
		l.isOpen, l.target, l.arch = true, l.arch, ""
	} else if name, ok := functionName(line); ok {
		l := r.listingOf(line)
		r.abandon(l)
		l.function, l.line = name, line.Number
	} else if figures, ok := line.After("REG:"); ok && strings.Contains(figures, figuresCue) {
		r.addFigures(line, dialect.Fields("REG:"+figures))
	} else if options, ok := line.After(unlinkedCue); ok {
		r.unlinked = r.unlinked || strings.Contains(options, "--compile-only")
		r.listingOf(line).arch = "" // it was that of PTX
	}
	return false
}

func functionName(line dialect.Line) (string, bool) {
	rest, found := line.After(functionCue)
	name, isWhole := strings.CutSuffix(rest, ":")
	return name, found && isWhole && name != "" && !strings.Contains(name, " ")
}

// listingOf returns the listing of the line's stream. A stream that has had no heading of its
// own goes on with the last listing, as its prefix may mean something else.
func (r *reader) listingOf(line dialect.Line) *listing {
	stream := line.Stream()
	l := r.listings[stream]
	_, isArch := line.After(archCue)
	_, isHeading := line.After(listingCue)
	switch {
	case l != nil:
	case r.latest != nil && !isArch && (!isHeading || r.latest.arch != ""):
		l = r.latest
	default:
		l = new(listing)
		r.listings[stream] = l
	}
	r.latest = l
	return l
}

// abandon gives up on a function whose figures never came. Outside a listing, its line was
// some other program's.
func (r *reader) abandon(l *listing) {
	if l.function != "" && l.isOpen {
		r.Seen = true
		r.Gaps.Add(dialect.CutShort, l.line, fmt.Sprintf("the cuobjdump block of %.200s is cut short", l.function))
	}
	l.function = ""
}

func (r *reader) addFigures(line dialect.Line, fields map[string]string) {
	l := r.listingOf(line)
	k := metrics.Kernel{Name: l.function, Target: l.target}
	l.function, r.Seen = "", true
	_, hasParameters := fields["CONSTANT[0]"]
	_, isWhole := fields["TEXTURE"]
	switch {
	case k.Name == "":
		r.Gaps.Add(dialect.Orphan, line.Number, "these figures of cuobjdump belong to no function: "+dialect.Excerpt(line.Text))
		return
	case !isWhole && !hasParameters:
		r.Gaps.Add(dialect.CutShort, line.Number, "a line of cuobjdump is cut or garbled: "+dialect.Excerpt(line.Text))
		return
	case !hasParameters:
		return // a device function
	}
	k.Set(metrics.VGPRCount, dialect.Figure(fields["REG"]))
	k.Set(metrics.LDS, dialect.Figure(fields["SHARED"]))
	stack, local := dialect.Figure(fields["STACK"]), max(dialect.Figure(fields["LOCAL"]), 0)
	if stack != metrics.Unknown {
		k.Set(metrics.Scratch, stack+local)
	} else if fields["STACK"] == "UNKNOWN" {
		k.Set(metrics.Scratch, local)
		k.Set(metrics.DynamicStack, 1)
	}
	k.SetRange(metrics.SpillBytes, 0, metrics.Unbounded)
	r.Kernels = append(r.Kernels, k)
}

func (r *reader) Finish() {
	for _, stream := range slices.Sorted(maps.Keys(r.listings)) {
		r.abandon(r.listings[stream])
	}
	for i := range r.Kernels {
		if r.unlinked {
			leaveRoomForCallees(&r.Kernels[i])
		} else {
			dialect.NoteReserve(&r.Kernels[i])
		}
	}
}

// leaveRoomForCallees is for code that is not linked yet (-rdc), whose figures are only the least.
func leaveRoomForCallees(k *metrics.Kernel) {
	for _, m := range []metrics.Metric{metrics.VGPRCount, metrics.Scratch} {
		least, _ := k.Bounds(m)
		k.SetRange(m, least, metrics.Unbounded)
	}
}
