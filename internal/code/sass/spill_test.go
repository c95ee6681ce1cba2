package sass

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// crowded returns a kernel that holds more values than it has registers, and uses no shared memory itself.
func crowded(pragma string) string {
	const values = 72
	var ptx strings.Builder
	fmt.Fprintf(&ptx, `.version 9.0
.target sm_90
.address_size 64
.entry k(.param .b64 io) .maxntid 256 .minnctapersm 4 {
%s
.reg .b32 v<%d>; .reg .b64 at, lane;
ld.param.b64 at, [io]; mov.u32 v0, %%tid.x; mad.wide.u32 at, v0, 4, at;
`, pragma, values)
	for i := range values {
		fmt.Fprintf(&ptx, "ld.volatile.global.b32 v%d, [at];\n", i)
	}
	for i := range values {
		fmt.Fprintf(&ptx, "st.volatile.global.b32 [at], v%d;\n", i)
	}
	return ptx.String() + "}\n"
}

func TestSpillsToSharedMemory(t *testing.T) {
	for pragma, toShared := range map[string]bool{"": false, `.pragma "enable_smem_spilling";`: true} {
		source := filepath.Join(t.TempDir(), "k.ptx")
		if err := os.WriteFile(source, []byte(crowded(pragma)), 0o600); err != nil {
			t.Fatal(err)
		}
		cubin, _ := testenv.Ptxas(t, source, "-arch=sm_90")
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
		bytes := map[isa.Op]int{}
		shared := set.SharedSpills(f, notes)
		for _, in := range shared {
			bytes[in.Op] += int(in.Width)
		}
		if len(notes.spills) == 0 || onStack+len(shared) != len(notes.spills) || (len(shared) > 0) != toShared || bytes[isa.Load] != bytes[isa.Store] {
			t.Errorf("%q: of %d spills, %d go to the stack and %d to shared memory; bytes: %v", pragma, len(notes.spills), onStack, len(shared), bytes)
		}
	}
}
