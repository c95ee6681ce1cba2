//go:build linux

package backend

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/cli/spillstat"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// inChild reports whether this process is for t alone, and otherwise runs t in one that is.
// A library is never unloaded, and decides which libstdc++ or comgr later ones get.
func inChild(t *testing.T) bool {
	t.Helper()
	const variable = "SPILLSTAT_TEST_CHILD"
	if os.Getenv(variable) == t.Name() {
		runtime.LockOSThread()
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), variable+"="+t.Name())
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") && !strings.Contains(string(out), "--- SKIP") {
		t.Errorf("%v\n%s", err, out)
	} else if strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%s", out)
	}
	return false
}

var targets = map[Name]string{HIP: "gfx90a:xnack-", CUDA: "sm_90"}

// forBoth runs test for HIP and for CUDA, with the real compilers.
func forBoth(t *testing.T, test func(t *testing.T, name Name, libs Libraries)) {
	t.Helper()
	for name := range targets {
		t.Run(string(name), func(t *testing.T) {
			if libs := (Libraries{Paths: testenv.RuntimeCompilers(t)}); inChild(t) {
				test(t, name, libs)
			}
		})
	}
}

func sample(t *testing.T, options ...string) Source {
	t.Helper()
	path := filepath.Join("testdata", "kernels.cu")
	return Source{Path: path, Text: testenv.ReadFile(t, path), Options: options}
}

func TestCompileFindsKernelsAndSpills(t *testing.T) {
	forBoth(t, func(t *testing.T, name Name, libs Libraries) { //nolint:thelper // it is the test
		for kernel, want := range map[string]string{
			"blas::gemm<float,4*4>": "_ZN4blas4gemmIfLi16EEEvPT_", "blas::widen": "_ZN4blas5widenEPfPK6__half", "_ZN4blas4gemmIdLi2EEEvPT_": "_ZN4blas4gemmIdLi2EEEvPT_",
		} {
			if got := must(Compile(name, libs, sample(t, "-DLIVE=1"), targets[name], kernel)).Symbol; got != want {
				t.Errorf("%s is %s, want %s", kernel, got, want)
			}
		}
		code := must(Compile(name, libs, sample(t), targets[name], "spiller"))
		spill := map[Name]metrics.Metric{HIP: metrics.VGPRSpill, CUDA: metrics.SpillBytes}[name]
		for _, k := range code.Kernels {
			if figure, known := k.Get(spill); !known || (figure > 0) != (k.Name == "spiller") || k.Target != targets[name] {
				t.Errorf("got %s", testenv.Describe(&k))
			}
		}
		if len(code.Kernels) != 8 || len(code.Compilers) != 1 || code.Libraries[0].Version == "" {
			t.Errorf("got %d kernels from %v in %v", len(code.Kernels), code.Compilers, code.Libraries)
		}
		if status, out := check(t, code); status != 1 || !strings.Contains(out, "spiller") {
			t.Errorf("check exits %d for a kernel that spills:\n%s", status, out)
		}
		if status, out := check(t, must(Compile(name, libs, sample(t, "-DLIVE=4"), targets[name], "axpy"))); status != 0 {
			t.Errorf("check exits %d for a build with no spills:\n%s", status, out)
		}
	})
}

// check runs spillstat check on a report of code.
func check(t *testing.T, code *Code) (status int, output string) {
	t.Helper()
	var in, out bytes.Buffer
	if err := (&report.Report{Kernels: code.Kernels}).Write(&in); err != nil {
		t.Fatal(err)
	}
	status = spillstat.Program.Main([]string{"check", "-"}, cli.Streams{In: &in, Out: &out, Err: &out})
	return status, out.String()
}

func TestCompileErrors(t *testing.T) {
	forBoth(t, func(t *testing.T, name Name, libs Libraries) { //nolint:thelper // it is the test
		try := func(src Source, target, kernel string) error {
			_, err := Compile(name, libs, src, target, kernel)
			return err
		}
		good, target := sample(t, "-DLIVE=1"), targets[name]
		wantError(t, try(good, target, "axpi"), "no kernel is named axpi; the program has axpy, blas::widen, fault", "did you mean axpy?")
		wantError(t, try(good, target, "blas::gem<int, 1>"), "no kernel is named blas::gem<int, 1>; the program has axpy")
		wantError(t, try(good, target, "twin"), "overloaded", "_Z4twinPf, _Z4twinPi")
		wantKind[*CompileError](t, try(good, target, "blas::gemm<int, 0>"), "no tile")
		wantKind[*CompileError](t, try(Source{Path: "dir/bad.cu", Text: "\n__global__ void k() { oops; }"}, target, "k<1>"), "oops",
			map[Name]string{HIP: "dir/bad.cu:2:", CUDA: "dir/bad.cu(2)"}[name])
		wantError(t, try(Source{}, target, "k"), "the program has none")
		wantKind[*CompileError](t, try(sample(t, "--oops"), target, "axpy"), "--oops")
		for _, target := range []string{"", "gfx9999", "gfx90a:oops+", "gfx1030:xnack+", "gfx90a:xnack+:xnack-", "sm_20", "sm_80a", "compute_90", "native"} {
			wantKind[*UnavailableError](t, try(good, target, "axpy"), "cannot compile for")
		}
		if got := must(Targets(name, libs)); !slices.Contains(got, strings.TrimSuffix(target, ":xnack-")) {
			t.Errorf("the targets are %v", got)
		}
	})
}

// Targets returns what comgr or NVRTC can compile for, without features or suffixes.
func Targets(name Name, libs Libraries) ([]string, error) {
	c, err := openRTC(name, libs)
	if err != nil {
		return nil, err
	}
	return c.targets, nil
}

func TestResolve(t *testing.T) {
	built := testenv.Kernels("plain", "_Z1kPf", "_Z1kPi", "_Z1tILi1ELb0EEvv")
	for name, want := range map[string]string{
		"plain": "plain", "_Z1kPi": "_Z1kPi", "k(float *)": "_Z1kPf", "t<1,false>": "_Z1tILi1ELb0EEvv", "k": "k is overloaded", "t": "no kernel is named t",
	} {
		got, err := Resolve(built, name)
		if got != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}
