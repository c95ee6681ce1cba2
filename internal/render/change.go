package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// This file words the parts of a diff, for every format.

const arrow = " → "

// ChangeText says in one line what became of a kernel in a diff, the gravest first.
func ChangeText(d *gate.Diff, c *diff.Change) string {
	return joined("; ", MoveText(c, d.Broken[c.Head], d.Enums), pleasText(d.Pleas[gate.PairOf(c)]))
}

// pleasText says which entries accept a kernel's harms and for what reason, or why they do not.
func pleasText(pleas []gate.Plea) string {
	var texts []string
	for _, p := range pleas {
		var text string
		entry := "the entry at " + p.Use.Where()
		switch o := p.Obstacle; {
		case o == nil:
			text = "accepted by " + p.Use.Where() + prefixed(": ", p.Use.Comment)
		case o.Kind == gate.HasExpired:
			text = entry + " expired after " + p.Use.Expires
		case o.Kind == gate.OverCeiling:
			text = entry + " accepts only " + o.Ceiling.String()
		case o.Kind == gate.NoCeiling:
			text = entry + " has no ceiling on " + p.Effect.Metric.String()
		case o.Kind == gate.TargetUnknown:
			text = entry + " is for some targets, and the input names none"
		default:
			text = entry + " accepts only " + o.Ceiling.String() + ", which the input cannot show"
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "; ")
}

// MoveText is like ChangeText, for any change. breach is the rule that it newly breaks, or nil.
func MoveText(c *diff.Change, breach *gate.Finding, enums *demangle.Enums) string {
	headline, rest := ChangeParts(c, breach, enums)
	return joined("; ", headline, rest)
}

// ChangeParts returns what matters about a change, and its other moves.
func ChangeParts(c *diff.Change, breach *gate.Finding, enums *demangle.Enums) (headline, others string) {
	var main, rest []string
	for i, e := range c.Effects {
		main = append(main, effectText(c, e))
		if i == 0 && c.Timings != nil {
			main = append(main, speed(c.Timings[0]))
		}
	}
	for _, m := range c.Moved {
		isTold := m == metrics.NarrowOps || m == metrics.LoopScratchBytes && slices.Contains(c.Moved, metrics.LoopScratchOps) // by the loops, or the count
		if !isTold && !slices.ContainsFunc(c.Effects, func(e diff.Effect) bool { return e.Metric == m }) {
			rest = append(rest, figureMove(c, m))
		}
	}
	switch {
	case c.How != "" && (main == nil || c.How != diff.OtherMix):
		rest = slices.Insert(rest, 0, codeChanges[c.How])
	case c.CodeChanged && c.Moved == nil:
		rest = append(rest, "other instructions, same figures")
	}
	if breach != nil && c.Base != nil { // what the head no longer shows
		for _, m := range breach.Rule.Sum {
			if !slices.Contains(c.Moved, m) && FigureOf(c.Base, m) != FigureOf(c.Head, m) {
				rest = append(rest, figureMove(c, m))
			}
		}
	}
	if c.Renamed() {
		rest = append(rest, "was "+formerName(c, enums))
	}
	if c.Base != nil && c.Head != nil && variant.IsJIT(c.Base.Variant) && variant.Configuration(c.Base.Variant) != variant.Configuration(c.Head.Variant) {
		rest = append(rest, "was built as "+c.Base.Variant)
	}
	switch {
	case c.Base == nil || c.Head == nil:
		main = usage(c.Kernel())
	case main == nil:
		main, rest = rest, nil
		if c.Timings != nil {
			main = append(main, speed(c.Timings[0]))
		}
	}
	headline = strings.Join(main, ", ")
	if breach != nil {
		headline += map[rule.Status]string{rule.Fail: "; breaks ", rule.Unknown: "; may break ", rule.Ignored: "; is excused from "}[breach.Status] + breach.Rule.String()
	}
	return headline, strings.Join(rest, ", ")
}

func formerName(c *diff.Change, enums *demangle.Enums) string {
	for _, name := range []func(string) string{enums.Short, enums.Full} {
		if before := name(c.Base.Name); before != name(c.Head.Name) {
			return strings.TrimPrefix(before, "void ")
		}
	}
	return c.Base.Name
}

func effectText(c *diff.Change, e diff.Effect) string {
	spilled, _ := c.Head.Get(e.Metric)
	words, isOfMix := mixEffects[e.Harm]
	switch {
	case isOfMix:
		text := words[1]
		if e.Worse {
			text = words[0]
		}
		if e.Metric.Info().Boolean {
			return text
		}
		return text + " (" + figureMove(c, e.Metric) + ")"
	case e.Harm != diff.NewSpill:
		return figureMove(c, e.Metric)
	case !e.Worse:
		return "no longer spills (was " + FigureOf(c.Base, e.Metric) + ")"
	case e.Metric == metrics.VGPRSpill && spilled > 0:
		return phrase.Count(spilled, "new spill")
	}
	return "newly spills " + withUnit(inWords(c.Head.Bounds(e.Metric)), strings.TrimSpace(strings.ReplaceAll(e.Metric.Info().Unit, "spilled", "")))
}

func figureMove(c *diff.Change, m metrics.Metric) string {
	if m == metrics.Occupancy {
		ownBefore, _ := c.Base.Get(m)
		ownAfter, _ := c.Head.Get(m)
		if before, after, ok := pairing.Occupancies(c.Base, c.Head); ok && (before != ownBefore || after != ownAfter) {
			how := "under one model"
			if c.Head.IsNVIDIA() {
				how = "at one block size"
			}
			return fmt.Sprintf("%s ~%d%s~%d %s", m, before, arrow, after, how)
		}
	}
	return m.String() + " " + FigureOf(c.Base, m) + arrow + FigureOf(c.Head, m)
}

// usage describes a kernel that only one side has.
func usage(k *metrics.Kernel) (figures []string) {
	registers := metrics.VGPR
	if _, known := k.Get(registers); !known {
		registers = metrics.VGPRCount
	}
	for _, m := range []metrics.Metric{registers, metrics.LoopScratchOps, rule.SpillMetric(k), metrics.Scratch} {
		if least, _ := k.Bounds(m); least > 0 || m == registers {
			figures = append(figures, withUnit(FigureOf(k, m), m.Info().Unit))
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
	case c.Kind == diff.TestSlower:
		return fmt.Sprintf("%.3f s%s%.3f s", c.Base.Seconds, arrow, c.Head.Seconds)
	case c.Kind == diff.TestNewReason:
		return firstWords(c.Base.Message) + arrow + firstWords(c.Head.Message)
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

// firstWords puts the start of a message on one line, since its first line may only name a place.
func firstWords(message string) string {
	return fmt.Sprintf("%.100s", strings.Join(strings.Fields(message), " "))
}

// tierNote returns a test's tier in a format, or nothing if no test of the diff has evidence of one.
func (j *Judged) tierNote(format string, c *diff.TestChange) string {
	if !j.Diff.HasTiers {
		return ""
	}
	return fmt.Sprintf(format, c.Tier())
}

func moveOf(m diff.Move) string { return cmp.Or(m.Base, "none") + arrow + cmp.Or(m.Head, "none") }

var speedWords = map[diff.Kind]string{diff.Regressed: "slower", diff.Improved: "faster"}

func speed(c *diff.TimingChange) string {
	ratio, word := c.Ratio(), speedWords[c.Kind]
	if c.Kind == diff.Improved {
		ratio = 1 / ratio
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
