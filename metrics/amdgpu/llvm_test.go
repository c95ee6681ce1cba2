package amdgpu

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

// randomModule returns LLVM IR whose kernels claim registers and LDS at random.
func randomModule(rng *rand.Rand, family *target.Family, release int) string {
	var ir strings.Builder
	fmt.Fprintf(&ir, "!llvm.ident = !{!0}\n!0 = !{!\"clang version %d.0.0\"}\n", release)
	for i := range 24 {
		clobbers := fmt.Sprintf("~{v%d},~{s%d}", rng.IntN(1<<(3+rng.IntN(4))), rng.IntN(90))
		if family != nil && family.AGPRs != target.NoAGPRs && i%2 == 0 {
			clobbers += fmt.Sprintf(",~{a%d}", rng.IntN(48))
		}
		fmt.Fprintf(&ir, `@lds%[1]d = addrspace(3) global [%[2]d x i8] undef
define amdgpu_kernel void @k%[1]d() "amdgpu-flat-work-group-size"="1,%[3]d" {
  call void asm sideeffect "", "%[4]s"()
  store volatile i8 0, ptr addrspace(3) @lds%[1]d
  ret void
}
`, i, 1+rng.IntN(1<<(6+rng.IntN(11))), 32*(1+rng.IntN(32)), clobbers)
	}
	return ir.String()
}

// For every row of the table of targets, one compile gives a log and a code object.
// What the code object implies must be what the log prints.
func TestTargetsAgreeWithLLVM(t *testing.T) {
	for release, targets := range map[int]string{22: "", 19: "gfx908 gfx90a gfx940 gfx941 gfx1030 gfx1100"} {
		llc := testenv.Program(t, fmt.Sprint("llc-", release))
		for _, p := range target.Processors {
			droppedBy22 := p.Name == "gfx940" || p.Name == "gfx941"
			if targets == "" && droppedBy22 || targets != "" && !strings.Contains(targets, p.Name) {
				continue
			}
			t.Run(fmt.Sprint(release, "/", p.Name), func(t *testing.T) {
				t.Parallel()
				var object, log bytes.Buffer
				cmd := exec.CommandContext(t.Context(), llc, "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+p.Name, "-filetype=obj",
					"-pass-remarks-analysis=kernel-resource-usage", "-o", "-")
				cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(randomModule(rand.New(rand.NewPCG(uint64(p.Mach), 0)), p.Family, release)), &object, &log
				if err := cmd.Run(); err != nil {
					t.Fatalf("%v\n%.2000s", err, &log)
				}
				code, err := ReadCodeObject(bytes.NewReader(object.Bytes()), int64(object.Len()))
				if err != nil {
					t.Fatal(err)
				}
				got, printed := code.Kernels, remark.Read(&log, "log").Kernels
				if len(got) != 24 || len(printed) != 24 || got[0].Target != p.Name || object.Bytes()[48] != p.Mach {
					t.Fatalf("%d and %d kernels, e_flags %#x", len(got), len(printed), object.Bytes()[48])
				}
				for i := range got {
					checkAgainstLog(t, &got[i], &printed[i], p.Family != nil)
				}
			})
		}
	}
}

func checkAgainstLog(t *testing.T, got, printed *metrics.Kernel, modelled bool) {
	t.Helper()
	printed.Target = got.Target
	printed.Derive()
	if _, estimated := got.Get(metrics.Occupancy); estimated != modelled {
		t.Errorf("%s: has occupancy: %v", got.Name, estimated)
	}
	for _, m := range metrics.All() {
		want, known := printed.Get(m)
		if least, most := got.Bounds(m); known && (want < least || want > most) {
			t.Errorf("%s differs:\nbinary %s %+v\n   log %s", m, testenv.Describe(got), got.Launch, testenv.Describe(printed))
		}
	}
}
