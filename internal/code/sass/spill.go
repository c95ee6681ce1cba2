package sass

import (
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// IsSpill reports whether ptxas lists the instruction at an address as a spill or a reload.
// Its space says where it goes: under enable_smem_spilling, some go to shared memory.
func (n *Notes) IsSpill(address uint64) bool { return n.spills[address] }

// SharedSpills returns the spills and reloads of a function that go to shared memory, in order.
// They are no scratch traffic, so its [isa.Body] lacks them, and so do the log's spill bytes.
func (g *Generation) SharedSpills(f *isa.Function, notes *Notes) (spills []isa.Instruction) {
	if len(notes.spills) == 0 {
		return nil
	}
	for offset := 0; offset < len(f.Code); offset += Length {
		in, address := g.Decode(f.Code[offset:]), f.Address+uint64(offset)
		if in.Space != isa.Shared || !notes.IsSpill(address) {
			continue
		}
		spill := isa.Instruction{Address: address, Op: isa.Store, Width: in.Width, Cause: traffic.Spill}
		if in.Class == isa.Read {
			spill.Op = isa.Load
		}
		spills = append(spills, spill)
	}
	return spills
}
