package code

import (
	"slices"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// Of a real kernel with 10,886 spill instructions, ptxas 13.2 listed the first 2,694.
func TestAListThatMayBeCutGivesALowerBound(t *testing.T) {
	for unlisted, wantMost := range map[int]int{8191: 4, 8192: metrics.Unbounded} {
		f := &function{Body: isa.Body{ListsSpills: true}}
		f.Instructions = slices.Repeat([]isa.Instruction{{Op: isa.Store, Width: 4}}, 1+unlisted)
		f.Instructions[0].Cause = traffic.Spill
		var k metrics.Kernel
		setSpillBytes(&k, []visit{{function: f}})
		if least, most := k.Bounds(metrics.SpillBytes); least != 4 || most != wantMost {
			t.Errorf("with %d unlisted stores: got %d to %d", unlisted, least, most)
		}
	}
}
