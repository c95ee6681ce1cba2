package nvidia

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// Up to CUDA 12, e_version holds the toolkit's version.
func TestToolkitVersionInHeader(t *testing.T) {
	data := []byte(testenv.Sample(t, "nvidia/small.cubin"))
	data[20] = 129
	if cubin, err := ReadCubin(bytes.NewReader(data), int64(len(data))); err != nil || len(cubin.Kernels) != 2 {
		t.Errorf("got %+v, %v", cubin, err)
	}
}

func FuzzCubin(f *testing.F) {
	f.Add([]byte(testenv.Sample(f, "nvidia/small.cubin")))
	f.Add([]byte(testenv.Sample(f, "nvidia/linked.cubin")))
	f.Fuzz(func(t *testing.T, data []byte) {
		cubin, err := ReadCubin(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, k := range cubin.Kernels {
			if spilled, _ := k.Get(metrics.SpillBytes); spilled > 0 || k.Name == "" || !k.IsNVIDIA() {
				t.Errorf("got %s", testenv.Describe(&k))
			}
		}
	})
}

func read(t *testing.T, data string) []metrics.Kernel {
	t.Helper()
	cubin, err := ReadCubin(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(cubin.Kernels, func(a, b metrics.Kernel) int { return metrics.Compare(&a, &b) })
	return cubin.Kernels
}

func TestNoListMeansNoSpillOnlyFromCUDA12_6(t *testing.T) {
	for release, want := range map[string][]string{
		"12.4": {"array sm_80", "no_stack sm_80 spill_bytes=0", "prints sm_80", "spills sm_80"},
		"12.6": {"array sm_80 spill_bytes=0", "no_stack sm_80 spill_bytes=0", "prints sm_80 spill_bytes=0", "spills sm_80 spill_bytes=1.."},
	} {
		kernels := read(t, testenv.Sample(t, "releases/"+release+".cubin"))
		if diff := cmp.Diff(want, testenv.DescribeAll(kernels, metrics.SpillBytes)); diff != "" {
			t.Errorf("%s: %s", release, diff)
		}
	}
}

func TestOccupancyIsForTheBoundOnBlocks(t *testing.T) {
	kernels := read(t, testenv.Sample(t, "releases/12.6.cubin"))
	for i, want := range []struct {
		threads uint16
		warps   int
	}{{96, 63}, {0, 64}, {0, 64}, {1024, 64}} {
		k := &kernels[i]
		warps, _ := k.Get(metrics.Occupancy)
		if k.Launch.MaxWorkgroup != want.threads || warps != want.warps || k.OccupancyEstimated != (want.threads == 0) {
			t.Errorf("got %s, %+v", testenv.Describe(k), k.Launch)
		}
	}
}

// A callee's spills are its kernel's wherever the callee lies. The registers that it saves are in no list.
func TestCalleesOfARealCompile(t *testing.T) {
	want := []string{
		"array sm_80 spill_bytes=0", "callee_saves sm_80", "callee_spills sm_80 spill_bytes=1..",
		"no_stack sm_80 spill_bytes=0", "prints sm_80 spill_bytes=0", "spills sm_80 spill_bytes=1..",
	}
	ptx := testenv.PTX(t, "stack.hip", "-DCALLS", "-DABI")
	whole, _ := testenv.Ptxas(t, ptx, "-arch=sm_80")
	unlinked, _ := testenv.Ptxas(t, ptx, "-arch=sm_80", "-c", "-maxrregcount=32")
	for _, path := range []string{whole, unlinked, testenv.Nvlink(t, unlinked, "-arch=sm_80")} {
		if diff := cmp.Diff(want, testenv.DescribeAll(read(t, testenv.ReadFile(t, path)), metrics.SpillBytes)); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestAListWhoseSizeWrappedToZeroStillShowsSpills(t *testing.T) {
	f := function{isKernel: true, release: 132, frame: optional{9000, true}}
	f.takeOwn(sass.AttributeAnnotations, nil)
	if got := f.ownEvidence(); got != spills {
		t.Error("got", got)
	}
}

func TestSpillsToSharedMemoryAreNotOnTheStack(t *testing.T) {
	const pragma = `.pragma "enable_smem_spilling";`
	const array = `.local .b32 cells[64]; .reg .b64 first, cell; mov.u64 first, cells;
		ld.global.b64 cell, [at]; add.u64 cell, cell, first; st.local.v2.b32 [cell], {v0, v0};
		ld.global.b64 cell, [at+8]; add.u64 cell, cell, first; ld.local.b32 v0, [cell]; st.global.b32 [at], v0;`
	for _, c := range []struct {
		values     int
		statements string
		want       string
	}{
		{64, pragma, "k sm_90a spill_bytes=0"},
		{64, pragma + array, "k sm_90a spill_bytes=0"},
		{160, pragma + array, "k sm_90a spill_bytes=1.."}, // shared memory cannot hold them all
		{64, array, "k sm_90a spill_bytes=1.."},
	} {
		cubin, log := testenv.Ptxas(t, testenv.CrowdedPTX(t, c.values, ".maxntid 256 .minnctapersm 4", c.statements), "-arch=sm_90a")
		kernels := read(t, testenv.ReadFile(t, cubin))
		shared, _ := kernels[0].Get(metrics.LDS)
		got := testenv.DescribeAll(kernels, metrics.SpillBytes)[0]
		if got != c.want || (shared > 1024) != strings.HasPrefix(c.statements, pragma) || kernels[0].MayUseScratch() != strings.HasSuffix(c.statements, array) {
			t.Errorf("got %s, want %s. The log says:\n%s", testenv.Describe(&kernels[0]), c.want, log)
		}
	}
}

func TestTheCapOnRegisters(t *testing.T) {
	for _, c := range []struct {
		directives, statements, flag string
		limit                        uint8
	}{
		{limit: 255},
		{directives: ".maxntid 512", limit: 128},
		{directives: ".maxntid 512 .minnctapersm 2", limit: 64},
		{directives: ".maxnreg 72", limit: 72},
		{flag: "-maxrregcount=48", limit: 48},
		{directives: ".maxntid 384 .minnctapersm 1", statements: "setmaxnreg.dec.sync.aligned.u32 24;", limit: 168},
	} {
		cubin, _ := testenv.Ptxas(t, testenv.CrowdedPTX(t, 4, c.directives, c.statements), strings.Fields("-arch=sm_90a "+c.flag)...)
		k := read(t, testenv.ReadFile(t, cubin))[0]
		if k.RegisterCap != c.limit || k.SetsRegisters != (c.statements != "") {
			t.Errorf("%+v: the cap is %d, and SetsRegisters is %v", c, k.RegisterCap, k.SetsRegisters)
		}
	}
}
