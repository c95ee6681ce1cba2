package buildlog

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// fuzzFrom checks that nothing panics, that every kernel has a name, and that the result does
// not depend on where chunks end. Small chunks also bypass the tokenizer's shortcuts.
func fuzzFrom(f *testing.F, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed, uint8(40))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		// A CR ends a chunk only when no LF is in sight, which moves line numbers.
		// The decoration tests cover it.
		text = strings.ReplaceAll(text, "\r", " ")
		want, got := readString(text), readInChunks(text, 1+int(size), 2)
		if diff := cmp.Diff(describeAll(want, true), describeAll(got, true)) + cmp.Diff(want.Gaps, got.Gaps) + cmp.Diff(want.Allocated, got.Allocated); diff != "" {
			t.Errorf("(-one chunk +many):\n%s", diff)
		}
		for _, k := range want.Kernels {
			if k.Name == "" {
				t.Errorf("%s has no name", testenv.Describe(&k))
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	symbolic := testenv.Sample(f, "logs/symbolic.log")
	seeds := []string{decorations["GitLab split"](symbolic), decorations["GitHub"](symbolic), decorations["MSBuild"](symbolic)}
	for _, sample := range []string{"metrics.log", "logs/save-temps.log", "logs/link.log", "logs/colour.log", "logs/symbolic.log", "logs/failed.log"} {
		text := testenv.Sample(f, sample)
		seeds = append(seeds, text[:min(len(text), 1400)])
	}
	fuzzFrom(f, seeds...)
}

func FuzzPtxas(f *testing.F) {
	all := samples(f)
	fuzzFrom(f, testenv.Sample(f, "nvidia/linked.log"), testenv.Sample(f, "dialects/callees.log"),
		all["warn-spills"].text+all["nvlink"].text, prefixed("2>")(all["JIT linker"].text))
}

func FuzzAssembly(f *testing.F) {
	all := samples(f)
	_, metadata, _ := strings.Cut(all["assembly"].text, "\t.amdgpu_metadata")
	fuzzFrom(f, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx908\"\n"+all["comments"].text+".amdgpu_metadata"+metadata, all["notes"].text)
}

func FuzzRecords(f *testing.F)   { fuzzFrom(f, samples(f)["records"].text[:2000]) }
func FuzzCuobjdump(f *testing.F) { fuzzFrom(f, samples(f)["cuobjdump"].text) }
func FuzzOpenMP(f *testing.F)    { fuzzFrom(f, openMPTrace) }
func FuzzIREE(f *testing.F)      { fuzzFrom(f, ireeWarning) }
func FuzzSigns(f *testing.F)     { fuzzFrom(f, failures...) }

func FuzzProgress(f *testing.F) {
	fuzzFrom(f, "[1/3] Building HIP object k.o\n[ 50%] Building CUDA object k.o\n[1,204 / 4,573] Compiling k.cu\nINFO: Build completed\n")
}
