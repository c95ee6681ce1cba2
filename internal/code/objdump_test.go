package code

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
)

func TestListingOfObjdump(t *testing.T) {
	objdump := testenv.Program(t, "llvm-objdump-22")
	path := *library
	if path == "" {
		path = testenv.Library(t, "librocrand.so.1", "librocrand1", true)
	}
	total := map[string]int{}
	eachSample(t, path, walk.CodeObject, func(s sample) { compareWithObjdump(t, objdump, s, total) })
	t.Log(total)
}

// The samples have the newer targets, which rocRAND lacks.
func TestSamplesAgreeWithObjdump(t *testing.T) {
	objdump, total := testenv.Program(t, "llvm-objdump-22"), map[string]int{}
	for _, pattern := range []string{"mix/*.co", "pressure/*.co", "triton/head/*/*.hsaco"} {
		for _, path := range testenv.Shared(t, pattern) {
			eachSample(t, path, walk.CodeObject, func(s sample) { compareWithObjdump(t, objdump, s, total) })
		}
	}
	t.Log(total)
}

// compareWithObjdump checks every instruction of every function, and what the decoder of
// functions makes of it. It adds to the totals.
func compareWithObjdump(t *testing.T, objdump string, s sample, total map[string]int) {
	t.Helper()
	decoded := map[uint64]isa.Instruction{}
	o := newObject(s.machineCode, false)
	reached := map[uint64]bool{}
	for i := range s.kernels {
		visits, err := o.reach(s.kernels[i].Name)
		must(t, cmp.Or(err, damage(visits)))
		for _, v := range visits {
			reached[v.address] = true
			for _, in := range v.Instructions {
				decoded[in.Address] = cmp.Or(decoded[in.Address], in)
			}
			if v.doubt() != "" {
				total[v.doubt()]++
			}
		}
	}
	total["kernels"] += len(s.kernels)

	lanes := int(s.kernels[0].Launch.WaveSize)
	set := s.amd.Wave(lanes)
	var code []byte // the rest of the current function
	var inReach bool
	eachLineOf(t, func(line string) {
		text, comment, ok := strings.Cut(line, "// ")
		if !ok || t.Failed() {
			return
		}
		fields := strings.Fields(comment)
		address, err := strconv.ParseUint(strings.TrimSuffix(fields[0], ":"), 16, 64)
		must(t, err)
		if f, _ := s.around(s.functions, address); f != nil && f.Address == address {
			s.Rest()
			code, err = s.read(f.Section, address, f.Size)
			must(t, err)
			inReach = reached[address]
		}
		if len(code) == 0 { // padding
			return
		}
		length := listedLength(comment)
		if problem := disagreement(set, code[:length], text); problem != "" {
			t.Errorf("%s: %s: %s", s.kernels[0].Target, problem, line)
		}
		if _, known := set.Operands(nil, code); !known {
			total["unknown operands of "+set.Name(set.Decode(code))]++
		}
		code = code[length:]
		total["instructions of "+s.kernels[0].Target]++
		words := strings.Fields(text)
		if inReach && !agreesWithObjdump(decoded[address], address, words) {
			t.Errorf("%s: %+v: %s", s.kernels[0].Target, decoded[address], line)
		}
		switch {
		case isAccess(decoded[address]):
			total["accesses"]++
		case decoded[address].Op == isa.Call:
			total["calls"]++
		case strings.HasPrefix(words[0], "buffer_load") || strings.HasPrefix(words[0], "buffer_store"):
			total["other buffer accesses"]++
		}
	}, objdump, "-d", "-z", "--mattr=+wavefrontsize"+strconv.Itoa(lanes), s.path)
}

func agreesWithObjdump(got isa.Instruction, address uint64, words []string) bool {
	name := words[0]
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case has("buffer_") && got.Op == 0: // a listing does not say which buffer is scratch
		return true
	case has("scratch_"), has("buffer_"):
		return isAccess(got) && (got.Op == isa.Store) == strings.Contains(name, "store") && got.Width == listedWidth(name)
	case name == "s_branch", has("s_cbranch_"):
		distance, _ := strconv.Atoi(words[1])
		return got.Op == isa.Branch && got.Conditional == has("s_c") && got.Target == address+4+4*uint64(int16(distance))
	case has("s_endpgm"):
		return got.Op == isa.Stop
	case has("s_setpc"), has("s_swappc"):
		return got.Op >= isa.Branch
	}
	return got.Op == 0
}
