package amdgpu

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
)

func codeOf(words ...uint32) (code []byte) {
	for _, w := range words {
		code = binary.LittleEndian.AppendUint32(code, w)
	}
	return code
}

// These are instructions of gfx9.
const (
	readPC     = 0xbe841c00 // s_getpc_b64 s[4:5]
	addLiteral = 0x8004ff04 // s_add_u32 s4, s4, and the next word
	callS4     = 0xbe9e1e04 // s_swappc_b64 s[30:31], s[4:5]
	callS6     = 0xbe9e1e06 // s_swappc_b64 s[30:31], s[6:7]
	copyToS6   = 0xbe860104 // s_mov_b64 s[6:7], s[4:5]
	clearS4    = 0xbe840080 // s_mov_b32 s4, 0
	skip       = 0xbf840000 // s_cbranch_scc0, plus a number of words
	end        = 0xbf810000 // s_endpgm
)

func TestACallHasATargetOnlyIfEveryPathGivesTheSame(t *testing.T) {
	const start, unknown = 0x1000, 0
	toLane := []uint32{0xd28a0028, 0x00010604}   // v_writelane_b32 v40, s4, 3
	fromLane := []uint32{0xd2890006, 0x00010728} // v_readlane_b32 s6, v40, 3
	load := []uint32{0xc0060102, 0}              // s_load_dwordx2 s[4:5], s[4:5], 0
	address := []uint32{readPC, addLiteral, 0x100}
	for name, c := range map[string]struct {
		code []uint32
		want uint64
	}{
		"copied":                     {slices.Concat(address, []uint32{copyToS6, clearS4, callS6}), 0x1104},
		"spilled to a lane":          {slices.Concat(address, toLane, []uint32{clearS4}, fromLane, []uint32{callS6}), 0x1104},
		"the same on two paths":      {slices.Concat(address, []uint32{skip + 3, readPC, addLiteral, 0xf0, callS4}), 0x1104},
		"another on a second path":   {slices.Concat(address, []uint32{skip + 3, readPC, addLiteral, 0x200, callS4}), unknown},
		"overwritten on one path":    {slices.Concat(address, []uint32{skip + 1, clearS4, callS4}), unknown},
		"the caller's on one path":   {slices.Concat([]uint32{skip + 3}, address, []uint32{callS4}), unknown},
		"raised on each turn":        {slices.Concat(address, []uint32{addLiteral, 8, skip + 0xfffd, callS4}), unknown},
		"loaded from some variable":  {slices.Concat(address, load, []uint32{callS4}), unknown},
		"from a lane never assigned": {slices.Concat(address, fromLane, []uint32{callS6}), unknown},
	} {
		body, err := For("gfx906").Function(&isa.Function{Address: start, Code: codeOf(append(c.code, end)...), Kernel: true}, false)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		call := body.Instructions[len(body.Instructions)-2]
		if call.Target != c.want || (call.Op == isa.IndirectCall) != (c.want == unknown) {
			t.Errorf("%s: got %+v, want the target %#x", name, call, c.want)
		}
	}
}

func FuzzFunction(f *testing.F) {
	f.Add(uint8(0), codeOf(readPC, addLiteral, 0x100, skip+0xfffd, copyToS6, callS6, end))
	f.Fuzz(func(t *testing.T, choice uint8, code []byte) {
		g := &Generation{table: *generations[int(choice>>2)%len(generations)].table}
		function := &isa.Function{Address: 0x1000, Code: code, Kernel: choice&1 != 0, Unsized: choice&2 != 0}
		body, err := g.Function(function, true)
		for _, in := range body.Instructions {
			if !function.Holds(in.Address) || err == nil && in.Op == isa.Branch && !function.Holds(in.Target) {
				t.Fatalf("%+v lies or leads outside the function", in)
			}
		}
		for _, r := range body.References {
			if int(r.Address-function.Address)+r.Size > body.Size {
				t.Fatalf("%+v lies outside the %d bytes that were decoded", r, body.Size)
			}
		}
	})
}
