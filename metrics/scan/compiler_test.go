package scan

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestCompilers(t *testing.T) {
	const (
		cmake   = "-- The CXX compiler identification is Clang 17.0.6\n-- The HIP compiler identification is Clang 20.0.0\n"
		host    = "Ubuntu clang version 17.0.6 (9ubuntu1)\ngcc version 12.2.0 (Debian 12.2.0-14)\n"
		nightly = "2026-01-21T09:47:05.0942701Z AMD clang version 20.0.0git (https://example.org/llvm 0123456789abcdef0123456789abcdef01234567)\r\n"
		nvcc    = "Cuda compilation tools, release 13.2, V13.2.51\n"
	)
	for _, c := range []struct{ before, sample, want string }{
		{"", "amd/model.co", "clang 22.1.8"},
		{"", "amd/libboth.so", "clang 22.1.8"},
		{"", "amd/small.s", "clang 22.1.8"},
		{"", "nvidia/linked.cubin", "cuda 13.2.51"},
		{"", "nvidia/small.o", "cuda 13.2.51"}, // whose host code is from clang
		{"", "metrics.log", ""},
		{"Debian clang version 22.1.8 (1~deb12u1)\n", "metrics.log", "clang 22.1.8"},
		{cmake + host + nvcc, "metrics.log", "clang 20.0.0"},
		{cmake + host + nightly, "metrics.log", "clang 20.0.0 (0123456789ab)"},
		{"k.h:1:2: warning: needs clang version 15.0.0\n  3 | // clang version 15.0.0\n", "metrics.log", ""},
		{host + nvcc, "nvidia/model.log", "cuda 13.2.51"},
		{"-- The CUDA compiler identification is NVIDIA 13.2.51 with host compiler GNU 12.2.0\n", "nvidia/model.log", "cuda 13.2.51"},
	} {
		r := Read(strings.NewReader(c.before+testenv.Sample(t, c.sample)), "in")
		if got := strings.Join(r.Provenance.Compilers, ", "); got != c.want {
			t.Errorf("%q and %s: got %q, want %q", c.before, c.sample, got, c.want)
		}
	}
}

func TestCompilerOfEachModule(t *testing.T) {
	text := testenv.Sample(t, "amd/small.s")
	withLibraries := strings.Replace(text, "\t.ident", "\t.ident \"clang version 9.0.1\"\n\t.ident", 1)
	r := Read(strings.NewReader(withLibraries+strings.ReplaceAll(text, "22.1.8", "19.1.7")), "in")
	if got := strings.Join(r.Provenance.Compilers, ", "); got != "clang 19.1.7, clang 22.1.8" {
		t.Errorf("got %q", got)
	}
}

func TestCompilerOfAnOlderCubin(t *testing.T) {
	got := File(testenv.Shared(t, "artifacts/nvidia/cuda12-sm_90.cubin")[0]).Provenance.Compilers
	if len(got) != 1 || got[0] != "cuda 12.9" {
		t.Errorf("got %q", got)
	}
}
