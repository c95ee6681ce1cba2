package amdgpu

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

// randomModule returns LLVM IR whose kernels claim registers and LDS at random. Some have a limit
// on their waves, or run in CU mode.
func randomModule(rng *rand.Rand, family *target.Family, release int) string {
	var ir strings.Builder
	fmt.Fprintf(&ir, "!llvm.ident = !{!0}\n!0 = !{!\"clang version %d.0.0\"}\n", release)
	for i := range 24 {
		clobbers := fmt.Sprintf("~{v%d},~{s%d}", rng.IntN(1<<(3+rng.IntN(4))), rng.IntN(90))
		if family != nil && family.AGPRs != target.NoAGPRs && i%2 == 0 {
			clobbers += fmt.Sprintf(",~{a%d}", rng.IntN(48))
		}
		threads, attribute := 32*(1+rng.IntN(32)), ""
		switch {
		case i%4 == 1:
			threads, attribute = 64, fmt.Sprintf(`"amdgpu-waves-per-eu"="1,%d"`, 1+rng.IntN(8))
		case i%4 == 2 && family != nil && family.HasCUMode():
			attribute = `"target-features"="+cumode"`
		}
		fmt.Fprintf(&ir, `@lds%[1]d = addrspace(3) global [%[2]d x i8] undef
define amdgpu_kernel void @k%[1]d() "amdgpu-flat-work-group-size"="1,%[3]d" %[5]s {
  call void asm sideeffect "", "%[4]s"()
  store volatile i8 0, ptr addrspace(3) @lds%[1]d
  ret void
}
`, i, 1+rng.IntN(1<<(6+rng.IntN(11))), threads, clobbers, attribute)
	}
	return ir.String()
}

// isCompared gives each target to the newest release that has it, and one of each family to
// the older ones.
func isCompared(release int, name string) bool {
	list := map[int]string{
		19: "gfx908 gfx90a gfx940 gfx941 gfx1030 gfx1100",
		22: "gfx906 gfx908 gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1201 gfx1250",
	}[release]
	if list == "" {
		return name != "gfx940" && name != "gfx941"
	}
	return slices.Contains(strings.Fields(list), name)
}

// compileCommand returns a command that turns IR into a code object, and prints the remarks.
func compileCommand(t *testing.T, release int, name string) *exec.Cmd {
	t.Helper()
	if release == 23 {
		return exec.CommandContext(t.Context(), testenv.Clang23(t), "--target=amdgcn-amd-amdhsa", "-mcpu="+name, "-nogpulib",
			"-O1", "-Xclang", "-disable-llvm-passes", "-Rpass-analysis=kernel-resource-usage", "-c", "-x", "ir", "-", "-o", "-")
	}
	return exec.CommandContext(t.Context(), testenv.Program(t, fmt.Sprint("llc-", release)), "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+name,
		"-filetype=obj", "-pass-remarks-analysis=kernel-resource-usage", "-o", "-")
}

// For every row of the table of targets, one compile gives a log and a code object.
// What the code object implies must be what the log prints.
func TestTargetsAgreeWithLLVM(t *testing.T) {
	for _, release := range []int{19, 22, 23} {
		for _, p := range target.Processors {
			if !isCompared(release, p.Name) {
				continue
			}
			t.Run(fmt.Sprint(release, "/", p.Name), func(t *testing.T) {
				t.Parallel()
				var object, log bytes.Buffer
				cmd := compileCommand(t, release, p.Name)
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
