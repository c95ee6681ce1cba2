package sass

import (
	"slices"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestSpillsToSharedMemory(t *testing.T) {
	for pragma, toShared := range map[string]bool{"": false, `.pragma "enable_smem_spilling";`: true} {
		source := testenv.CrowdedPTX(t, 72, ".maxntid 256 .minnctapersm 4", pragma)
		cubin, _ := testenv.Ptxas(t, source, "-arch=sm_90a")
		set, f := For("sm_90"), &isa.Function{Address: 0x1000, Code: sections(t, cubin, ".text.k"), Kernel: true}
		notes, err := ReadNotes(sections(t, cubin, ".nv.info.k"), f.Address)
		if err != nil {
			t.Fatal(err)
		}
		body, err := set.Function(f, notes)
		if err != nil {
			t.Fatal(err)
		}
		onStack := 0
		for _, in := range body.Instructions {
			if notes.IsSpill(in.Address) {
				onStack++
			}
		}
		bytes := map[isa.Class]int{}
		shared := slices.DeleteFunc(set.DecodeAll(nil, f.Address, f.Code), func(in isa.Placed) bool { return in.Space != isa.Shared || !notes.IsSpill(in.Address) })
		for _, in := range shared {
			bytes[in.Class] += int(in.Width)
		}
		if len(notes.spills) == 0 || onStack+len(shared) != len(notes.spills) || (len(shared) > 0) != toShared || bytes[isa.Read] != bytes[isa.Write] {
			t.Errorf("%q: of %d spills, %d go to the stack and %d to shared memory; bytes: %v", pragma, len(notes.spills), onStack, len(shared), bytes)
		}
	}
}
