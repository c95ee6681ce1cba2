package code

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

const weighed = `
#define KERNEL extern "C" __attribute__((global))
static __attribute__((device, noinline)) void count(float *bins, const int *at, int n) {
#pragma unroll 1
  for (int t = 0; t < n; ++t) bins[at[t]] += 1;
}
KERNEL void pointed(float *io, const int *at, int n) { float bins[100] = {}; count(bins, at, n); count(io, at, n); io[0] = bins[n]; }
template <int turns> __attribute__((device, always_inline)) void fill(float *io, const int *at, int n) {
  float bins[100];
#pragma clang loop unroll(disable) vectorize(disable) interleave(disable)
  for (int t = 0; t < (turns ? turns : n); ++t) bins[at[t]] = 1;
  io[0] = bins[n];
}
KERNEL void counted(float *io, const int *at, int n) { fill<40>(io, at, n); }
KERNEL void open_ended(float *io, const int *at, int n) { fill<0>(io, at, n); }
`

func TestTrafficIsWeighedByItsTurnsAndBoundedBehindAPointer(t *testing.T) {
	for _, target := range []string{"gfx90a", "gfx1100", "sm_80", "sm_90", "sm_120"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			clang, base := testenv.Program(t, "clang-22"), filepath.Join(t.TempDir(), "k")
			must(t, os.WriteFile(base+".hip", []byte(weighed), 0o600))
			flags := []string{"--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2"}
			if strings.HasPrefix(target, "sm_") {
				run(t, clang, append(flags, "--cuda-gpu-arch=sm_75", "--cuda-feature=+ptx78", "-Wno-unknown-cuda-version", "-S", "-xcuda", base+".hip", "-o", base+".ptx")...)
				run(t, testenv.CUDA(t, "bin/ptxas"), "-arch="+target, base+".ptx", "-o", base+".bin")
			} else {
				run(t, clang, append(flags, "--offload-arch="+target, "--no-gpu-bundle-output", "-c", base+".hip", "-o", base+".bin")...)
			}
			kernels := []metrics.Kernel{{Name: "pointed", Target: target}, {Name: "counted", Target: target}, {Name: "open_ended", Target: target}}
			_, err := measure(section([]byte(testenv.ReadFile(t, base+".bin"))), kernels, metrics.DecodeScratch)
			must(t, err)
			if least, most := kernels[0].Bounds(metrics.LoopScratchOps); least != 0 || most < 2 || most == metrics.Unbounded {
				t.Errorf("through a pointer: %s", testenv.Describe(&kernels[0]))
			}
			for i, want := range []int{1: 4 * 40, 2: 4 * 16} {
				if got, _ := kernels[i].Get(metrics.LoopScratchBytes); i > 0 && (got < want-4 || got > want+4) {
					t.Errorf("got %s, want %d bytes", testenv.Describe(&kernels[i]), want)
				}
			}
		})
	}
}
