package code

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/dev/sasslist"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
)

func TestListingOfNvdisasm(t *testing.T) {
	nvdisasm := testenv.CUDA(t, "bin/nvdisasm")
	path := *library
	if path == "" {
		path = testenv.CUDA(t, "lib/libcurand.so.10")
	}
	total := map[string]int{}
	eachSample(t, path, walk.Cubin, func(s sample) { compareWithNvdisasm(t, nvdisasm, s, total) })
	t.Log(total)
}

// A listed is an instruction as nvdisasm prints it.
type listed struct {
	address        uint64
	guarded        bool
	name, operands string
}

var sassLabel = regexp.MustCompile("`\\((\\S+)\\)|BRANCH_TARGETS ([^\"]+)")

func compareWithNvdisasm(t *testing.T, nvdisasm string, s sample, total map[string]int) {
	t.Helper()
	var listing []listed
	labels := map[string]uint64{}
	compareInstructions(t, nvdisasm, s.path, s.kernels[0].Target, total, func(l *sasslist.Line) {
		address := s.Section(l.Section).Offset + l.Offset
		for _, label := range l.Labels {
			labels[label] = address
		}
		listing = append(listing, listed{address, l.Guard != "", l.Name, l.Operands})
	})

	decoded := map[uint64][]isa.Instruction{}
	must(t, s.loadLinks())
	var todo []uint64
	for _, i := range s.functions {
		todo = append(todo, s.symbols[i].Address)
	}
	covered := map[uint64]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		if covered[todo[0]] {
			continue
		}
		f := s.function(callee{address: todo[0]})
		must(t, f.err)
		for address := f.address; address < f.end(); address += sass.Length {
			covered[address] = true
		}
		for _, in := range f.Instructions {
			decoded[in.Address] = append(decoded[in.Address], in)
			if in.Op == isa.Call {
				todo = append(todo, in.Target)
			}
		}
		if f.doubt() != "" {
			total[f.doubt()]++
		}
	}
	total["kernels"] += len(s.kernels)
	for _, l := range listing {
		got := decoded[l.address]
		if !covered[l.address] && (l.name == "NOP" || l.name == "BRA") { // the padding after a function that has no symbol
			continue
		}
		if !covered[l.address] || !l.agrees(got, labels) {
			t.Fatalf("%s: %+v: %+v", s.kernels[0].Target, got, l)
		}
		if len(got) > 0 {
			name, _, _ := strings.Cut(l.name, ".")
			total[name]++
		}
		if strings.HasPrefix(l.name, "CALL") && !l.guarded && len(got) == 1 && got[0].Op == isa.Branch {
			total["unguarded calls that are taken for jumps"]++
		}
	}
}

func (l listed) agrees(all []isa.Instruction, labels map[string]uint64) bool {
	var want, targets []uint64
	if m := sassLabel.FindStringSubmatch(l.operands); m != nil {
		for label := range strings.SplitSeq(m[1]+m[2], ",") {
			want = append(want, labels[label])
		}
	}
	var got isa.Instruction
	for _, got = range all {
		targets = append(targets, got.Target)
	}
	slices.Sort(want)
	slices.Sort(targets)
	want, targets = slices.Compact(want), slices.Compact(targets) // nvdisasm names each target of a table once
	suffixes := strings.Split(l.name, ".")
	switch suffixes[0] {
	case "LDL", "STL":
		width := map[string]uint8{"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}[suffixes[len(suffixes)-1]]
		return isAccess(got) && (got.Op == isa.Store) == (suffixes[0] == "STL") && got.Width == cmp.Or(width, 4)
	case "BRA":
		conditional := l.guarded || strings.Contains(l.operands, ",") || slices.Contains(suffixes, "DIV") || slices.Contains(suffixes, "CONV")
		return got.Op == isa.Branch && got.Conditional == conditional && slices.Equal(targets, want)
	case "BRX", "BRXU", "JMP", "JMX", "JMXU":
		return got.Op == isa.IndirectJump && want == nil || got.Op == isa.Branch && slices.Equal(targets, want)
	case "EXIT":
		return got.Op == isa.Stop && got.Conditional == (l.guarded || l.operands != "")
	case "RET":
		return got.Op == isa.Stop && got.Conditional == (l.guarded || strings.Contains(l.operands, ","))
	case "CALL": // one into the driver is left out
		direct := strings.HasPrefix(l.operands, "`") || strings.Contains(l.operands, ", `")
		return got.Op == 0 && suffixes[1] == "ABS" || got.Op == isa.IndirectCall && !direct || got.Op == isa.ExternalCall || direct && slices.Equal(targets, want)
	}
	return got.Op == 0
}
