package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/words"
	"github.com/spillstat/spillstat/metrics"
)

// This file words the parts of a diff, for every format.

const arrow = " → "

// DiffVerdict returns the two parts of a diff's first line.
func DiffVerdict(d *gate.Diff) (word, rest string) {
	word, _ = statusWord(d.Verdict)
	if d.Disjoint {
		rest = "the two sides have nothing in common"
		if !slices.ContainsFunc(d.Gaps, func(g metrics.Gap) bool { return strings.HasPrefix(g.Cause, rest) }) {
			rest = "nothing was read from one side"
		}
		return word, rest
	}
	var parts []string
	if d.Partial {
		parts = append(parts, "the head is partial")
	}
	list := func(noun string, labels []string, counts []int) {
		var phrases []string
		for i, n := range counts {
			if n > 0 && phrases == nil {
				phrases = append(phrases, words.Count(n, noun)+" "+labels[i])
			} else if n > 0 {
				phrases = append(phrases, fmt.Sprint(n, " ", labels[i]))
			}
		}
		if phrases != nil {
			parts = append(parts, strings.Join(phrases, ", "))
		}
	}

	var labels []string
	var counts []int
	for _, kind := range diff.Kinds() {
		labels, counts = append(labels, kindLabel(d, kind)), append(counts, d.Count(kind))
	}
	list("kernel", append(labels, "unchanged"), append(counts, d.Unchanged))
	if broken := brokenKernels(d); broken > 0 {
		parts = append(parts, words.Count(broken, "{kernel newly breaks|kernels newly break} a rule"))
	}
	labels, counts = nil, nil
	for _, kind := range diff.TestKinds() {
		labels, counts = append(labels, testLabel(kind)), append(counts, len(testsOf(d, kind)))
	}
	list("test", append(labels, "unchanged"), append(counts, d.TestsUnchanged))
	slower := slowerTimings(d)
	list("timing", []string{"slower", "faster", "unchanged"}, []int{slower, len(d.Timings) - slower, d.TimingsUnchanged})
	return word, cmp.Or(strings.Join(parts, "; "), "nothing could be compared")
}

// kindLabel does not call removed what a partial head may only have left out.
func kindLabel(d *gate.Diff, kind diff.Kind) string {
	if kind == diff.Removed && d.Partial {
		return "missing"
	}
	return string(kind)
}

func brokenKernels(d *gate.Diff) (n int) {
	for i := range d.Changes {
		if f := d.Broken[d.Changes[i].Head]; f != nil && f.Status == gate.Fail {
			n += d.Changes[i].Count
		}
	}
	return n
}

func slowerTimings(d *gate.Diff) (n int) {
	for n < len(d.Timings) && d.Timings[n].Kind == diff.Regressed {
		n++
	}
	return n
}

func testsOf(d *gate.Diff, kind diff.TestKind) []diff.TestChange {
	from := slices.IndexFunc(d.Tests, func(c diff.TestChange) bool { return c.Kind == kind })
	if from < 0 {
		return nil
	}
	to := from
	for to < len(d.Tests) && d.Tests[to].Kind == kind {
		to++
	}
	return d.Tests[from:to]
}

func testLabel(kind diff.TestKind) string {
	if kind == diff.TestFailing || kind == diff.TestSkipped || kind == diff.TestUnmeasured {
		return "newly " + string(kind)
	}
	return string(kind)
}

// ChangeText says in one line what became of a kernel, the gravest first.
func ChangeText(d *gate.Diff, c *diff.Change) string {
	headline, rest := changeParts(d, c)
	return strings.Join(slices.DeleteFunc([]string{headline, strings.Join(rest, ", ")}, func(s string) bool { return s == "" }), "; ")
}

// changeParts returns what matters about a change, and its other moves.
func changeParts(d *gate.Diff, c *diff.Change) (headline string, rest []string) {
	var main []string
	for i, e := range c.Effects {
		if main = append(main, effectText(c, e)); i == 0 && c.Timings != nil {
			main = append(main, speed(c.Timings[0]))
		}
	}
	for _, m := range c.Moved {
		if !slices.ContainsFunc(c.Effects, func(e diff.Effect) bool { return e.Metric == m }) {
			rest = append(rest, moveText(c, m))
		}
	}
	if c.Renamed() {
		rest = append(rest, "was "+formerName(d, c))
	}
	switch {
	case c.Base == nil || c.Head == nil:
		main = usage(c.Kernel())
	case main == nil:
		if main, rest = rest, nil; c.Timings != nil {
			main = append(main, speed(c.Timings[0]))
		}
	}
	headline = strings.Join(main, ", ")
	if f := d.Broken[c.Head]; f != nil {
		headline += map[gate.Status]string{gate.Fail: "; breaks ", gate.Unknown: "; may break ", gate.Ignored: "; is excused from "}[f.Status] + f.Rule.String()
	}
	return headline, rest
}

func formerName(d *gate.Diff, c *diff.Change) string {
	for _, name := range []func(string) string{d.Enums.Short, d.Enums.Full} {
		if before := name(c.Base.Name); before != name(c.Head.Name) {
			return strings.TrimPrefix(before, "void ")
		}
	}
	return c.Base.Name
}

func effectText(c *diff.Change, e diff.Effect) string {
	spilled, _ := c.Head.Get(e.Metric)
	switch {
	case e.Harm != diff.NewSpill:
		return moveText(c, e.Metric)
	case !e.Worse:
		return "no longer spills (was " + FigureOf(c.Base, e.Metric) + ")"
	case e.Metric == metrics.VGPRSpill && spilled > 0:
		return words.Count(spilled, "new spill")
	}
	return "newly spills: " + FigureOf(c.Head, e.Metric) + " " + e.Metric.Info().Unit
}

func moveText(c *diff.Change, m metrics.Metric) string {
	return m.String() + " " + FigureOf(c.Base, m) + arrow + FigureOf(c.Head, m)
}

// usage describes a kernel that only one side has.
func usage(k *metrics.Kernel) (figures []string) {
	registers := metrics.VGPR
	if _, known := k.Get(registers); !known {
		registers = metrics.VGPRCount
	}
	for _, m := range []metrics.Metric{registers, metrics.VGPRSpill, metrics.SpillBytes, metrics.Scratch} {
		if least, _ := k.Bounds(m); least > 0 || m == registers {
			figures = append(figures, FigureOf(k, m)+" "+m.Info().Unit)
		}
	}
	return figures
}

// TestChangeText says what became of a test.
func TestChangeText(c *diff.TestChange) string {
	var text string
	switch {
	case c.Kind == diff.TestUnmeasured:
		return fmt.Sprint("tier ", c.Base.Tier, arrow, cmp.Or(c.Head.Tier, "unmeasured"))
	case c.Base == nil:
		text = "new, " + c.Head.Outcome.String()
	case c.Head == nil:
		return c.Base.Outcome.String() + " in the base"
	default:
		text = c.Base.Outcome.String() + arrow + c.Head.Outcome.String()
	}
	if lines := firstLines(c.Head.Message); lines != nil {
		text += ": " + lines[0]
	}
	return text
}

func speed(c *diff.TimingChange) string {
	ratio, word := c.Ratio(), "slower"
	if c.Kind == diff.Improved {
		ratio, word = 1/ratio, "faster"
	}
	text := fmt.Sprintf("%.1f times %s", ratio, word)
	if ratio < 1.5 {
		text = fmt.Sprintf("%.2f times %s", ratio, word)
	}
	if c.Head.OnCPU {
		text += " on a CPU"
	}
	return text
}

// TimingText says how a timing moved.
func TimingText(c *diff.TimingChange) string {
	text := speed(c) + ": " + Seconds(c.Base.Median) + arrow + Seconds(c.Head.Median) + ", noise " + Seconds(c.Base.Spread+c.Head.Spread)
	if c.Head.Device != "" {
		text += ", " + c.Head.Device
	}
	return text
}

// Seconds returns a time to three digits, such as "1.25 ms".
func Seconds(s float64) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"s", time.Second}, {"ms", time.Millisecond}, {"µs", time.Microsecond}} {
		if n := s / unit.size.Seconds(); n >= 999.5 {
			return fmt.Sprintf("%.0f %s", n, unit.name)
		} else if n >= 0.9995 {
			return fmt.Sprintf("%.3g %s", n, unit.name)
		}
	}
	return fmt.Sprintf("%.0f ns", s*1e9)
}

func moveOf(m diff.Move) string { return cmp.Or(m.Base, "none") + arrow + cmp.Or(m.Head, "none") }

// place says where a change is.
func place(c *diff.Change) []string { return whereabouts(sourceOf(c), c.Target(), c.Count) }

func sourceOf(c *diff.Change) string { return cmp.Or(c.Kernel().Source, cmp.Or(c.Base, c.Head).Source) }
