package diff

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestEditsFromRealCompilers(t *testing.T) {
	hip := func(target string, flags ...string) func(testing.TB) []string {
		return func(tb testing.TB) []string {
			tb.Helper()
			return append([]string{
				testenv.Program(tb, "clang-22"), "-x", "hip", "--offload-arch=" + target, "--cuda-device-only", "--no-gpu-bundle-output",
				"-nogpulib", "-nogpuinc", "-O3", "-c",
			}, flags...)
		}
	}
	cuda := func(target string, flags ...string) func(testing.TB) []string {
		return func(tb testing.TB) []string {
			tb.Helper()
			return append([]string{testenv.NVCC(tb), "-x", "cu", "-arch=" + target, "-cubin"}, flags...)
		}
	}
	for name, compiler := range map[string]func(testing.TB) []string{
		"gfx942": hip("gfx942"), "gfx1201 with lines": hip("gfx1201", "-gline-tables-only"),
		"sm_90a": cuda("sm_90a"), "sm_80 with lines": cuda("sm_80", "-lineinfo"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := compiler(t)
			build := func(define string) string {
				path := filepath.Join(t.TempDir(), "edits")
				if out, err := exec.Command(command[0], slices.Concat(command[1:], []string{define, "testdata/edits.hip", "-o", path})...).CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return path
			}
			base, head := build("-DBASE"), build("-DHEAD")
			got := map[string][]Harm{}
			for _, c := range routes["stored"](t, base, head).Changes {
				for _, e := range c.Effects {
					if e.Worse && e.Metric.Info().Mixed {
						got[c.Head.Name] = append(got[c.Head.Name], e.Harm)
					}
				}
			}
			want := map[string][]Harm{}
			for _, k := range decoded(head).Kernels {
				if harm, _, _ := strings.Cut(k.Name, "_"); harm != "fine" {
					want[k.Name] = []Harm{Harm(harm)}
				}
			}
			if diff := cmp.Diff(want, got); diff != "" || len(want) < 20 {
				t.Errorf("of %d harmful edits:\n%s", len(want), diff)
			}
		})
	}
}
