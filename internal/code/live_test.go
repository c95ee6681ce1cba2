package code

// These tests check the live registers on code that others wrote.

import (
	"regexp"
	"slices"
	"testing"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/live"
	"github.com/spillstat/spillstat/internal/dev/sasslist"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

func noSpills(*flow.Func) bool { return false }

func TestLiveRegistersOfNvdisasm(t *testing.T) {
	nvdisasm, path := testenv.CUDA(t, "bin/nvdisasm"), *library
	if path == "" {
		path = testenv.CUDA(t, "lib/libcurand.so.10")
	}
	total := map[string]int{}
	eachSample(t, path, walk.Cubin, func(s sample) {
		lines := map[uint64]*sasslist.Line{}
		if sasslist.Each(nvdisasm, s.path, sasslist.LifeRanges, func(l *sasslist.Line) { lines[s.Section(l.Section).Offset+l.Offset] = l }) != nil {
			total["cubins on which -plr fails"]++
			return
		}
		o := newObject(s.machineCode, false)
		for i := range s.kernels {
			visits, err := o.reach(s.kernels[i].Name)
			must(t, err)
			compareLiveRegisters(t, o.whole(visits[0].function), lines, total)
		}
	})
	t.Log(total)
}

// listedCalls gives each call the registers that -plr gives it. That does not read the callee: it
// ends values that outlast the call, and misses arguments. It treats a far jump in the same way.
type listedCalls struct {
	isa.Set
	end   uint64 // of the function
	lines map[uint64]*sasslist.Line
}

func (s listedCalls) Operands(to []isa.Operand, code []byte) ([]isa.Operand, bool) {
	l := s.lines[s.end-uint64(len(code))]
	if l == nil || l.Mnemonic() != "CALL" {
		return s.Set.Operands(to, code)
	}
	to = append(to, isa.Operand{File: isa.Vector, Role: isa.Def, Count: 255})
	for _, register := range l.Live {
		to = append(to, isa.Operand{File: isa.Vector, Role: isa.Use, Number: uint16(register), Count: 1})
	}
	return to, true
}

// liveAsListed returns the registers that are live before each instruction, with calls as -plr has them.
func liveAsListed(kernel *flow.Func, lines map[uint64]*sasslist.Line, guardsEnd bool) [][]int {
	insts, code := slices.Clone(kernel.Insts), kernel.Code(0)
	for i := range insts {
		insts[i].Guarded = insts[i].Guarded && !guardsEnd
		if insts[i].Class == isa.Move { // -plr counts its source even if the copy is never read
			insts[i].Class = isa.Plain
		}
	}
	f := flow.NewFunc(kernel.Graph, insts, listedCalls{kernel.Set(), insts[0].Address + uint64(len(code)), lines}, code)
	f.Body, f.Kernel = kernel.Body, true
	program := live.Program{File: isa.Vector, Spills: noSpills, Callee: func(uint64) *flow.Func { return nil }}
	all := make([][]int, len(insts))
	program.Analyze(f).Registers(func(inst int, registers []int) { all[inst] = slices.Clone(registers) })
	return all
}

// compareLiveRegisters allows for one difference: from block to block, -plr lets a guarded write end a life.
func compareLiveRegisters(t *testing.T, kernel *flow.Func, lines map[uint64]*sasslist.Line, total map[string]int) {
	t.Helper()
	ours, fewest := liveAsListed(kernel, lines, false), liveAsListed(kernel, lines, true)
	for i, in := range kernel.Insts {
		l := lines[in.Address]
		if l == nil {
			total["unreachable and unlisted"]++
			continue
		}
		lacks := func(some, others []int) bool {
			return slices.ContainsFunc(others, func(register int) bool {
				hidden := l.Marks["GPR"] != nil && l.Marks["GPR"][register] == '^' // the mark stands in place of the line
				return register != stackPointer && !hidden && !slices.Contains(some, register)
			})
		}
		switch {
		case lacks(ours[i], l.Live) || lacks(l.Live, fewest[i]):
			t.Errorf("%.60s+%#x: %v: got %v, or at least %v, want %v", l.Section, l.Offset, l, ours[i], fewest[i], l.Live)
			return
		case lacks(l.Live, ours[i]):
			total["more by a guarded write"]++
		default:
			total["equal"]++
		}
	}
}

// stackPointer is R1, which -plr keeps alive throughout.
const stackPointer = 1

// TestLiveRegistersFitAMDsKernels checks that no kernel has more live than it was given, and that
// it reads nothing which neither it nor the ABI wrote.
func TestLiveRegistersFitAMDsKernels(t *testing.T) {
	path := *library
	if path == "" {
		path = testenv.Library(t, "librocrand.so.1", "librocrand1", true)
	}
	total := map[string]int{}
	eachSample(t, path, walk.CodeObject, func(s sample) {
		o := newObject(s.machineCode, false)
		for i := range s.kernels {
			k := &s.kernels[i]
			visits, err := o.reach(k.Name)
			must(t, err)
			s.amd = s.amd.Wave(int(k.Launch.WaveSize))
			program := o.programOf(k, visits, isa.Vector)
			program.Spills = noSpills
			a := program.Analyze(o.whole(visits[0].function))
			_, vgprs := k.Bounds(metrics.VGPR)
			agprs, _ := k.Bounds(metrics.AGPR)
			if peak := slices.Max(a.Need); a.IsLeast || peak > max(vgprs+agprs, 3) {
				t.Errorf("%s has a peak of %d, a bound: %v", testenv.Describe(k), peak, a.IsLeast)
			}
			total["kernels"]++
			reasons := map[string]bool{}
			for _, register := range a.AtEntry() {
				if register < 3 { // the thread's index
					continue
				}
				reason := whyLiveAtEntry(a.Func, register)
				if reason == "" {
					t.Errorf("%s for %s reads v%d first", k.Name, k.Target, register)
				}
				reasons[reason] = true
			}
			for reason := range reasons {
				total[reason]++
			}
			if len(reasons) == 0 {
				total["only the ABI's"]++
			}
		}
	})
	t.Log(total)
}

// takesUndefined matches the instructions to which clang gives a value that it left undefined, such
// as the upper half of a sum whose lower half alone is used, or the padding of a struct.
var takesUndefined = regexp.MustCompile(`^(v_cndmask_b32|v_mad_u64_u32|v_ashrrev_i32|v_(pk_)?mov_b32|(flat|global|buffer)_store_dword(x2)?)$`)

// rolesOf returns what an instruction does with a register. AGPRs count from 256.
func rolesOf(f *flow.Func, inst, register int) (roles isa.Role) {
	operands, _ := f.Operands(nil, inst)
	for _, o := range operands {
		first := int(o.Number) + map[isa.File]int{isa.Accumulator: 256}[o.File]
		if (o.File == isa.Vector || o.File == isa.Accumulator) && register >= first && register < first+int(o.Count) {
			roles |= o.Role
		}
	}
	return roles
}

// whyLiveAtEntry accounts for a register that some path reads before any write, or returns "".
// It takes the blocks in an order in which each follows all that lead to it, but for the turns of loops.
func whyLiveAtEntry(f *flow.Func, register int) string {
	var order []int
	seen := make([]bool, len(f.Starts))
	var visit func(int)
	visit = func(block int) {
		seen[block] = true
		for _, next := range f.Succs(block) {
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(0)
	for _, block := range slices.Backward(order) {
		for i, to := f.Span(block); i < to; i++ {
			switch roles := rolesOf(f, i, register); {
			case roles&isa.Use != 0 && takesUndefined.MatchString(f.Name(i)):
				return "an undefined value is read"
			case roles&isa.Use != 0:
				return ""
			case roles&isa.PartDef != 0:
				return "a part is written first"
			case roles != 0:
				return "a branch skips the write"
			}
		}
	}
	return "a callee saves it"
}
