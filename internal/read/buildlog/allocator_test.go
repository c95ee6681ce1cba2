package buildlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// allocated returns a pass of the allocator over the function at k.hip:1.
func allocated(spills int) string {
	return fmt.Sprintf("k.hip:3:5: remark: %[1]d spills 1e+01 total spills cost generated in loop [-Rpass-missed=regalloc]\n"+
		"k.hip:1:1: remark: %[1]d spills 1e+01 total spills cost 2 reloads 1e+00 total reloads cost generated in function [-Rpass-missed=regalloc]\n", spills)
}

func remarksAtTop(messages ...string) (log string) {
	for _, message := range messages {
		log += "k.hip:1:1: remark: " + message + wholeMarker + "\n"
	}
	return log
}

// described returns the block of a kernel at k.hip:1.
func described(name string, spilled int) string {
	return remarksAtTop("Function Name: "+name, "    SGPRs: 9", "    VGPRs: 64", "    ScratchSize [bytes/lane]: 80", "    Occupancy [waves/SIMD]: 4",
		"    SGPRs Spill: 0", fmt.Sprint("    VGPRs Spill: ", spilled), "    LDS Size [bytes/block]: 0")
}

// spillsIn returns each kernel of a log that gets remarks, with the spills of its first.
func spillsIn(log result) string {
	var found []string
	for i, k := range log.Kernels {
		if pass := log.Allocated[i]; pass != nil {
			found = append(found, fmt.Sprint(k.Name, pass.Allocations[0].Spills))
		}
	}
	return strings.Join(found, " ")
}

func TestAllocationsGoToAKernelOnlyIfThatIsCertain(t *testing.T) {
	inTurn := allocated(7) + described("a", 7) + allocated(9) + described("b", 9)
	function := strings.ReplaceAll(remarksAtTop("Function Name: f", "    SGPRs: 0", "    VGPRs: 0", "    ScratchSize [bytes/lane]: 0",
		"    Occupancy [waves/SIMD]: 0", "    SGPRs Spill: 0", "    VGPRs Spill: 0"), "k.hip", "f.h")
	for name, c := range map[string]struct{ log, want string }{
		"two instances in turn":    {inTurn, "a7 b9"},
		"two instances at once":    {allocated(7) + allocated(9) + described("a", 7) + described("b", 9), ""},
		"scalar and vector spills": {allocated(30) + allocated(7) + described("a", 7), "a7"},
		"only scalar spills":       {allocated(30) + described("a", 0), ""},
		"after a device function":  {function + inTurn, "a7 b9"},
		"text after a remark":      {strings.ReplaceAll(inTurn, allocatorMarker, allocatorMarker+" of another job"), "a7 b9"},
		"colours":                  {strings.ReplaceAll(inTurn, "remark: ", "\x1b[0;1;34mremark: \x1b[0m"), "a7 b9"},
		"--save-temps":             {strings.NewReplacer("k.hip", "remark: k.hip", "remark: ", "").Replace(inTurn), "a7 b9"},
		"MSVC's locations":         {strings.NewReplacer(":1:1:", "(1,1):", ":3:5:", "(3,5):").Replace(inTurn), "a7 b9"},
	} {
		for decoration, decorate := range decorations {
			for _, size := range []int{97, chunkSize} {
				log := readInChunks(decorate(c.log), size, 2)
				if got := spillsIn(log); got != c.want || log.Gaps != nil || log.Unnamed != nil {
					t.Errorf("%s, %s, chunks of %d: got %q, want %q; gaps %v", name, decoration, size, got, c.want, log.Gaps)
				}
			}
		}
	}
}

func TestAllocationsOfALogWithNoNames(t *testing.T) {
	const folded = "k.hip:1:1: remark: 3 spills 1e+01 total spills cost 2 folded spills 1e+00 total folded spills cost " +
		"4 folded reloads 9 zero cost folded reloads 8 virtual registers copies generated in function [-Rpass-missed=regalloc]\n"
	top := traffic.Place{File: "k.hip", Line: 1}
	seven := []traffic.Allocation{{Place: traffic.Place{File: "k.hip", Line: 3}, InLoop: true, Spills: 7}, {Place: top, Spills: 7, Reloads: 2}}
	for name, c := range map[string]struct {
		logs []string
		want []traffic.Allocation
	}{
		"one pass":              {[]string{allocated(7)}, seven},
		"folded accesses":       {[]string{folded}, []traffic.Allocation{{Place: top, Spills: 5, Reloads: 4}}},
		"two passes that spill": {[]string{allocated(30) + allocated(7)}, nil},
		"two logs that agree":   {[]string{allocated(7), allocated(7)}, seven},
		"two logs that differ":  {[]string{allocated(7), allocated(9)}, nil},
		"another file":          {[]string{strings.ReplaceAll(allocated(7), "k.hip", "j.hip")}, nil},
	} {
		var all Unnamed
		for _, log := range c.logs {
			all = append(all, readString(log).Unnamed...)
		}
		if diff := cmp.Diff(c.want, all.At(traffic.Place{File: "/src/k.hip", Line: 1})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func FuzzAllocations(f *testing.F) { fuzzFrom(f, allocated(7)+described("a", 7)) }
