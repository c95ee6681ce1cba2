package buildlog

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// settle gives each block of a group its figures, or their candidates. The
// group starts with a name, and t is its tally.
func (a *assembler) settle(group []message, t *tally) {
	if l, lacks := t.missing(); lacks {
		a.cutShort(group, t, l)
	} else if t.blocks() == 1 && inOrder(group) {
		k := &a.blocks[group[0].value]
		for i := 1; i < len(group); i++ {
			k.Set(labels[group[i].label].metric, int(group[i].value))
		}
		k.Source = source(group)
		if t.count[labelLDS] == 0 && !isDeviceFunction(k) {
			a.cutShort(group, t, labelLDS)
		}
		return
	}

	var at [numLabels][]int // the positions of each label's messages
	for i := range group {
		at[group[i].label] = append(at[group[i].label], i)
	}
	spans := possibleSpans(&at)
	own := make([][]message, t.blocks()) // the lines that are certainly each block's
	for b, i := range at[labelName] {
		own[b] = append(own[b], group[i])
	}
	for l := firstFigure; l < numLabels; l++ {
		var set candidateSet
		for b := len(spans[l]) - 1; b >= 0; b-- {
			s := spans[l][b]
			a.blocks[own[b][0].value].SetCandidates(labels[l].metric, set.of(s, at[l], group))
			if s.first == s.last && !s.mayLack {
				own[b] = append(own[b], group[at[l][s.first]])
			}
		}
	}
	shared := oneLocation(group)
	for _, lines := range own {
		if shared || len(lines) > 1 { // one line of a torn group proves nothing
			a.blocks[lines[0].value].Source = source(lines)
		}
	}
}

func inOrder(block []message) bool {
	for i := 1; i < len(block); i++ {
		if block[i].label <= block[i-1].label {
			return false
		}
	}
	return true
}

func (a *assembler) cutShort(group []message, t *tally, l label) {
	name := dialect.Excerpt([]byte(a.blocks[group[0].value].Name))
	cause := fmt.Sprintf("the block of %s is cut short: it has no %q line", name, labels[l].text)
	if t.blocks() > 1 {
		cause = fmt.Sprintf("the block of %s, or one of the %d that overlap it, is cut short: it has no %q line",
			name, t.blocks()-1, labels[l].text)
	}
	a.gaps.Add(dialect.CutShort, group[0].line, cause)
}

// source returns the location that most of a block's own lines give, since a
// torn line can give a false one.
func source(lines []message) string {
	for i := range lines[:(len(lines)+1)/2] {
		votes := 0
		for j := range lines {
			if lines[j].location == lines[i].location {
				votes++
			}
		}
		if 2*votes > len(lines) && lines[i].location != unknownLocation {
			return lines[i].location
		}
	}
	return ""
}

// A candidateSet holds the distinct figures of a span. Visited from the last
// block to the first, spans mostly grow at their start, so the set is extended
// and not rebuilt. That keeps a group of any size linear.
type candidateSet struct {
	span    span
	figures dialect.Candidates // ascending
}

func (c *candidateSet) of(s span, at []int, group []message) []int {
	if c.figures == nil || s.last != c.span.last || s.mayLack != c.span.mayLack || s.first > c.span.first {
		c.span, c.figures = span{first: s.last + 1, last: s.last, mayLack: s.mayLack}, nil
		if s.mayLack {
			c.figures = c.figures.With(metrics.Unknown)
		}
	}
	for c.span.first > s.first {
		c.span.first--
		c.figures = c.figures.With(int(group[at[c.span.first]].value))
	}
	return c.figures
}
