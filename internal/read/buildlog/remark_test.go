package buildlog

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// The assembly's metadata is a witness that does not depend on the remarks.
func TestEveryReleaseAgreesWithItsMetadata(t *testing.T) {
	truth := testenv.Table(t, filepath.Join(testenv.Root(t), "testdata/logs/metadata.tsv"))
	for release := 15; release <= 22; release++ {
		t.Run(fmt.Sprint("clang", release), func(t *testing.T) {
			log := readWhole(t, testenv.Sample(t, fmt.Sprintf("logs/clang%d.log", release)))
			got := map[string]*metrics.Kernel{}
			for i := range log.Kernels {
				got[log.Kernels[i].Name] = &log.Kernels[i]
			}
			rows := 0
			for _, row := range truth {
				if row["release"] == strconv.Itoa(release) {
					rows++
					checkAgainstMetadata(t, got[row["name"]], row, release >= 20 && strings.Contains(row["name"], "calls_pointer"))
				}
			}
			if len(log.Kernels) != rows || rows != 8 {
				t.Errorf("got %d kernels and %d rows of metadata, want 8 of each", len(log.Kernels), rows)
			}
		})
	}
}

func checkAgainstMetadata(t *testing.T, k *metrics.Kernel, row map[string]string, maybeSymbolic bool) {
	t.Helper()
	if k == nil {
		t.Errorf("%s is missing", row["name"])
		return
	}
	vgpr, _ := k.Get(metrics.VGPR)
	agpr, _ := k.Get(metrics.AGPR)
	k.Set(metrics.VGPRCount, max(vgpr, agpr)) // as gfx908 counts
	want := testenv.KernelOf(row)
	for _, m := range metrics.All() {
		figure, inMetadata := want.Get(m)
		if got, known := k.Get(m); inMetadata && got != figure && (known || !maybeSymbolic) {
			t.Errorf("%s: %s is %d, want %d", k.Name, m, got, figure)
		}
	}
}

func TestSample(t *testing.T) {
	got := describeAll(readWhole(t, testenv.Sample(t, "metrics.log")), true)
	want := "_Z10recurrenceILi128EEvPfi vgpr=64 agpr=64 sgpr=16 vgpr_spill=138 sgpr_spill=0 scratch=284 lds=0 occupancy=4 dynamic_stack=0 @src/recurrence.h:19"
	if len(got) != 6 || got[1] != want {
		t.Errorf("want 6 kernels, the second being\n%s\ngot:\n%s", want, strings.Join(got, "\n"))
	}
}

func TestLayoutsAgree(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	for _, name := range []string{"save-temps", "colour", "msvc"} {
		got := readWhole(t, testenv.Sample(t, "logs/"+name+".log"))
		if diff := cmp.Diff(describeAll(readString(plain), true), describeAll(got, true)); diff != "" {
			t.Errorf("%s (-ordinary +got):\n%s", name, diff)
		}
	}
}

func TestLinkTimeRemarksHaveNoSource(t *testing.T) {
	log := readWhole(t, testenv.Sample(t, "logs/link.log"))
	if len(log.Kernels) != 6 {
		t.Fatalf("got %d kernels, want 6", len(log.Kernels))
	}
	for _, k := range log.Kernels {
		if _, ok := k.Get(metrics.VGPRSpill); !ok || k.Source != "" {
			t.Errorf("got %s at %q, want figures and no source", testenv.Describe(&k), k.Source)
		}
	}
}

func TestSymbolicValuesAreUnknown(t *testing.T) {
	want := []string{"_Z13calls_unknownPf vgpr_spill=0 sgpr_spill=0 scratch=0 lds=0 dynamic_stack=1"}
	if diff := cmp.Diff(want, describeAll(readWhole(t, testenv.Sample(t, "logs/symbolic.log")), false)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRepeatedNameKeepsEveryBlock(t *testing.T) {
	var spills []int
	for _, k := range readWhole(t, testenv.Sample(t, "logs/two-targets.log")).Kernels {
		if k.Name == "_Z10recurrenceILi128EEvPfi" {
			spill, _ := k.Get(metrics.VGPRSpill)
			spills = append(spills, spill)
		}
	}
	if diff := cmp.Diff([]int{0, 138}, spills); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPastedBlock(t *testing.T) {
	const block = `Function Name: axpy
    SGPRs: 12
    VGPRs: 3
    ScratchSize [bytes/lane]: 0
    Occupancy [waves/SIMD]: 10
    SGPRs Spill: 0
    VGPRs Spill: 7
    LDS Size [bytes/block]: 64`
	want := []string{"axpy vgpr=3 sgpr=12 vgpr_spill=7 sgpr_spill=0 scratch=0 lds=64 occupancy=10 @"}
	for name, text := range map[string]string{
		"in a message":    "Here is what I get:\n\n" + block + "\n\nThanks",
		"as printed":      block,
		"not indented":    eachLine(block, strings.TrimSpace),
		"quoted":          eachLine(block, func(s string) string { return "> " + s }),
		"no-break spaces": strings.ReplaceAll(block, "    ", "\u00a0\u00a0\u00a0\u00a0"),
		"with markers":    eachLine(block, func(s string) string { return s + wholeMarker }),
	} {
		if diff := cmp.Diff(want, describeAll(readWhole(t, text), true)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOtherOutputIsSkipped(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	const noise = `[ 42%] Building HIP object CMakeFiles/k.dir/error.hip.o
-- Performing Test HAS_FLAG - Failed
k.hip:3:5: warning: unknown escape in "error: x" [-Wunknown]
    3 |   printf("VGPRs: %d error: %s", n, s);
    4 |   // VGPRs: 64
    5 |   error: return 1;
; NumVgprs: 12
k.hip:3:5: remark: loop not vectorized [-Rpass-missed=loop-vectorize]
k.hip:3:1: remark:     A Later Label [units]: 3 [-Rpass-analysis=kernel-resource-usage]
cc -Werror -Rpass-analysis=kernel-resource-usage -c k.hip
2 warnings generated when compiling for gfx908.
0 errors generated.
make[2]: Leaving directory '/build'
[100%] Built target k
`
	noisy := eachLine(plain, func(s string) string { return noise + s })
	if diff := cmp.Diff(describeAll(readString(plain), true), describeAll(readWhole(t, noisy), true)); diff != "" {
		t.Errorf("(-plain +noisy):\n%s", diff)
	}
}

// This line would take minutes if each label looked at all the text before it.
func TestLineOfManyLabelsHidesNothing(t *testing.T) {
	const spill = "ptxas warning : Registers are spilled to local memory in function 'f', 8 bytes spill stores, 8 bytes spill loads "
	log := readString(spill + strings.Repeat("VGPRs: "+strings.Repeat("x", 1000), 4000) + " " + testenv.Sample(t, "metrics.log"))
	if len(log.Kernels) != 7 {
		t.Errorf("got %d kernels and the gaps %v", len(log.Kernels), log.Gaps)
	}
}

func TestASmallLogHoldsNoSpareRoom(t *testing.T) {
	log := resultOf(Read(strings.NewReader(testenv.Sample(t, "metrics.log")), "log", 0))
	if n := len(log.Kernels); n != 6 || cap(log.Kernels) > 2*n {
		t.Errorf("%d kernels in room for %d", n, cap(log.Kernels))
	}
}
