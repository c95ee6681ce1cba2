package code

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
)

// A processor is a target with a size of wave.
type processor struct {
	name  string
	lanes int
}

// A library repeats its instructions, so this lists each distinct one once. If all their lengths
// are right, so is the way in which the library was cut into them.
func TestDistinctInstructionsOfAMD(t *testing.T) {
	path := *library
	if path == "" {
		path = testenv.Library(t, "librocrand.so.1", "librocrand1", true)
	}
	distinct, all := map[processor]map[string]bool{}, 0
	eachSample(t, path, walk.CodeObject, func(s sample) {
		name, _, _ := strings.Cut(s.kernels[0].Target, ":")
		p := processor{name, int(s.kernels[0].Launch.WaveSize)}
		if distinct[p] == nil {
			distinct[p] = map[string]bool{}
		}
		all += collectInstructions(t, s, distinct[p])
	})
	for p, seen := range distinct {
		compareDistinct(t, p, slices.Sorted(maps.Keys(seen)))
		t.Logf("%v: %d distinct instructions", p, len(seen))
	}
	t.Logf("%d instructions in all", all)
}

// collectInstructions adds the bytes of each instruction to a set, and returns how many there are.
func collectInstructions(t *testing.T, s sample, seen map[string]bool) (count int) {
	t.Helper()
	for _, i := range s.functions {
		symbol := &s.symbols[i]
		s.Rest()
		code, err := s.read(symbol.Section, symbol.Address, symbol.Size)
		must(t, err)
		for _, in := range s.amd.DecodeAll(nil, 0, code) {
			if want := s.amd.Decode(code); in.Inst != want {
				t.Fatalf("%x: DecodeAll gives %+v, and Decode %+v", code[:in.Len], in, want)
			}
			if !seen[string(code[:in.Len])] { // the lookup alone allocates nothing
				seen[string(code[:in.Len])] = true
			}
			code = code[in.Len:]
			count++
		}
		if len(code) > 0 {
			t.Fatalf("the last %d bytes of %s are not decoded", len(code), symbol.Name)
		}
	}
	return count
}

func compareDistinct(t *testing.T, p processor, instructions []string) {
	t.Helper()
	folder := t.TempDir()
	raw, source, object := filepath.Join(folder, "raw"), filepath.Join(folder, "all.s"), filepath.Join(folder, "all.o")
	must(t, os.WriteFile(raw, []byte(strings.Join(instructions, "")), 0o600))
	must(t, os.WriteFile(source, fmt.Appendf(nil, ".incbin %q\n", raw), 0o600))
	eachLineOf(t, func(string) {}, testenv.Program(t, "llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", "-mcpu="+p.name, "-filetype=obj", "-o", object, source)
	set := amdgpu.For(p.name).Wave(p.lanes)
	eachLineOf(t, func(line string) {
		text, comment, ok := strings.Cut(line, "// ")
		if !ok || t.Failed() {
			return
		}
		if problem := disagreement(set, []byte(instructions[0]), text); problem != "" || listedLength(comment) != len(instructions[0]) {
			t.Errorf("%v: %x: %s: %s", p, instructions[0], problem, line)
		}
		instructions = instructions[1:]
	}, testenv.Program(t, "llvm-objdump-22"), "-d", "-z", "--mattr=+wavefrontsize"+strconv.Itoa(p.lanes), object)
	if len(instructions) > 0 {
		t.Errorf("%v: %d instructions were not compared", p, len(instructions))
	}
}

// listedLength returns the bytes of an instruction, from the comment that gives its address and words.
func listedLength(comment string) (length int) {
	for _, field := range strings.Fields(comment)[1:] {
		if field[0] == '<' || field[0] == ';' {
			break
		}
		length += 4
	}
	return length
}
