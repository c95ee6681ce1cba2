package html_test

import (
	"fmt"
	"testing"

	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/metrics"
)

func TestTheTopOfAScanCountsAllKernels(t *testing.T) {
	r := build(kernel("a", "gfx908", 9, 0), kernel("b", "gfx908", 9, 0), kernel("c", "gfx908", 64, 5), kernel("d", "gfx908", 9, 0))
	r.Kernels[3].Set(metrics.SGPRSpill, 3)
	p := open(t, queryOf(r, listing.Query{Top: 2, Order: listing.Order{ByName: true}}))
	p.want("header > *", "spillstat scan standard input", "LISTED 2 of 4 kernels")
	p.want(".problems")
	p.want("#tiles li", "1 of 4 spill vector registers", "0 of 4 may spill", "1 of 4 spill only scalar registers", "2 of 4 do not spill")
	p.want("#spillers figcaption", "None of these spills vector registers. --top leaves 2 kernels off this page.")
}

func TestAScanExplainsItsRows(t *testing.T) {
	twice := kernel("twice", "gfx908", 33, 0)
	r := build(twice, twice, kernel("twin", "gfx908", 70, 0), kernel("twin", "gfx908", 66, 0), kernel("_Z1fi", "gfx908", 9, 0), kernel("_Z1ff", "gfx908", 8, 0))
	r.Kernels[5].Set(metrics.SGPRSpill, 3)
	r.Kernels[4].Set(metrics.Scratch, 64)
	p := open(t, scanOf(r))
	p.want("#kernels tbody td[data-key=status]", "scalar only", "scratch only", "none", "none", "none")
	p.wantIn("#spillers figcaption", "The scalar spills of 1 kernel are not drawn.")
	p.want("output", "6 kernels")

	p.click("thead [data-key=occupancy] button")
	p.want(names, "twin", "twin", "twice", "f(float)", "f(int)")
	p.want("td[data-key=next_wave]", "-6 REGS", "-2 REGS", "-1 REGS", "max", "max")
	const twin = "one of 2 rows with this name: each compile of a kernel is listed"
	p.want("[data-key=twins]", twin, twin, "compiled 2 times with the same figures")
	p.click(names)
	p.wantIn("#kernels dl", "occupancy 3 (estimated); to gain a wave, cut 6 vector registers")
	p.click("thead [data-key=next_wave] button")
	p.want("td[data-key=next_wave]", "-1 REGS", "-2 REGS", "-6 REGS", "max", "max")
}

func TestASpillOfUnknownSizeIsNamed(t *testing.T) {
	k := metrics.Kernel{Name: "attention", Target: "sm_80"}
	k.Set(metrics.VGPRCount, 255)
	k.SetRange(metrics.SpillBytes, 1, metrics.Unbounded)
	p := open(t, checkOf(build(k), gate.Policy{}))
	p.want(".word", "FAIL")
	p.want("#spillers li", "attention1+ B")
	p.want("#spillers figcaption", "1 kernel spills an amount that is not known exactly.")
}

func TestAFoldHidesNoHarm(t *testing.T) {
	base, head := build(), build()
	// All lose waves. The first loses the most, the third also gains scratch, and the last spills more.
	for i, after := range []struct{ vgpr, spills int }{{128, 5}, {64, 5}, {48, 5}, {40, 6}} {
		name := fmt.Sprintf("_Z4tileILi%dEEvPf", i)
		base.Kernels = append(base.Kernels, kernel(name, "gfx908", 24, 5))
		head.Kernels = append(head.Kernels, kernel(name, "gfx908", after.vgpr, after.spills))
		base.Kernels[i].Set(metrics.Scratch, 8)
		head.Kernels[i].Set(metrics.Scratch, 8)
	}
	head.Kernels[2].Set(metrics.Scratch, 80)
	p := open(t, diffOf(base, head))
	p.want(names, "tile<…>", "tile<3>")
	p.want(spilled, "5", "5 → 6")
	p.want(".fold [data-key=scratch], .fold [data-key=occupancy]", "8 → 80", "~10 → ~2")
}
