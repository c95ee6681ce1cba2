package amdtext

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file reads the comments that follow a kernel's code. They do not name the kernel,
// and give no spills.
//
//	.size	smooth, .Lfunc_end0-smooth
//	; Kernel info:
//	; NumVgprs: 24
//	; ScratchSize: 68

var commentKeys = []struct {
	key    string
	metric metrics.Metric
}{
	{"; NumSgprs:", metrics.SGPR}, {"; TotalNumSgprs:", metrics.SGPR}, // from clang 20
	{"; NumVgprs:", metrics.VGPR}, {"; NumAgprs:", metrics.AGPR}, {"; TotalNumVgprs:", metrics.VGPRCount},
	{"; ScratchSize:", metrics.Scratch}, {"; LDSByteSize:", metrics.LDS}, {"; Occupancy:", metrics.Occupancy},
}

func commentLines() []assemblyLine {
	var lines []assemblyLine
	for _, c := range commentKeys {
		lines = append(lines, assemblyLine{c.key, func(a *assembly, line dialect.Line, rest string) { a.setFigure(line, c.metric, rest) }})
	}
	return lines
}

// comments holds the comment blocks of a module.
type comments struct {
	next    metrics.Kernel // the latest function, until a block takes it
	blocks  []metrics.Kernel
	inBlock bool // figures belong to the last of the blocks
}

func (c *comments) name(function string) {
	function = unquote(function)
	if function != c.next.Name {
		c.next = metrics.Kernel{Name: function}
	}
	c.inBlock = false
}

func (a *assembly) nameByType(line dialect.Line, _ string) { a.name(lastWord(line.Text, ",@function")) }

func (a *assembly) nameBySize(line dialect.Line, _ string) {
	a.name(lastWord(line.Text, ", .Lfunc_end"))
	// Only a compiler puts a kernel's descriptor inside its function.
	if last := len(a.described) - 1; last >= 0 && a.described[last].name == a.next.Name {
		a.beginFunction(line, "")
	}
}

func (a *assembly) setDynamicStack(_ dialect.Line, rest string) {
	a.next.Set(metrics.DynamicStack, min(dialect.Figure(rest), 1))
}

func (a *assembly) beginBlock(line dialect.Line, rest string) {
	if rest != "" {
		return
	}
	a.Seen, a.inBlock = true, a.next.Name != ""
	if a.inBlock {
		a.blocks = append(a.blocks, a.next)
	} else {
		a.Gaps.Add(dialect.Orphan, line.Number, `a "Kernel info" block belongs to no kernel: the .size line before it is missing`)
	}
	a.next = metrics.Kernel{}
}

// skipBlock passes over the comments of a device function.
func (a *assembly) skipBlock(dialect.Line, string) { a.name("") }

func (a *assembly) setFigure(line dialect.Line, m metrics.Metric, rest string) {
	value, _, hasUnit := strings.Cut(strings.TrimSpace(rest), " bytes")
	// An excerpt often ends with its last figure. Any other may have lost digits.
	mayBeCut := line.Unended && !hasUnit && m != metrics.Occupancy
	if a.inBlock && !mayBeCut {
		a.blocks[len(a.blocks)-1].Set(m, dialect.Figure(value))
	}
}

// complete gives the listed kernels what only their comments say, and returns the kernels
// that have comments alone.
func (c *comments) complete(listed []metrics.Kernel) (unlisted []metrics.Kernel) {
	byName := map[string]*metrics.Kernel{}
	for i := range listed {
		byName[listed[i].Name] = &listed[i]
	}
	return slices.DeleteFunc(c.blocks, func(block metrics.Kernel) bool {
		k := byName[block.Name]
		if k == nil {
			return false
		}
		if isStale(&block, k) {
			return true
		}
		for _, m := range []metrics.Metric{metrics.VGPR, metrics.Occupancy} {
			figure, _ := block.Get(m)
			k.Set(m, figure)
		}
		return true
	})
}

// countOf returns the vector registers that a block of comments gives. It has a total only where
// the target has AGPRs.
func countOf(block *metrics.Kernel) int {
	if total, known := block.Get(metrics.VGPRCount); known || !block.Lacks(metrics.AGPR) {
		return total
	}
	vgprs, _ := block.Get(metrics.VGPR)
	return vgprs
}

// isStale reports whether the metadata was edited after a compiler wrote the comments.
func isStale(block, listed *metrics.Kernel) bool {
	differ := func(comment int, m metrics.Metric) bool {
		figure, known := listed.Get(m)
		return known && comment != metrics.Unknown && comment != figure
	}
	shared, _ := block.Get(metrics.LDS)
	return differ(countOf(block), metrics.VGPRCount) || differ(shared, metrics.LDS)
}

// correctComments holds a kernel that has no metadata to its descriptor.
func correctComments(k *metrics.Kernel, d *amdmeta.Descriptor) {
	if d.Registers != metrics.Unknown {
		k.Set(metrics.VGPRCount, countOf(k))
	}
	d.Correct(k, true)
}
