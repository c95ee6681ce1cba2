package code

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// checkDigests wants the same digests after a move, and other ones for all that reach leaf after an edit of it.
func checkDigests(t *testing.T, base, moved, edited build) {
	t.Helper()
	reachLeaf := []string{"calls_in_loop", "calls_twice", "tail_call_in_loop"}
	for name, k := range base.kernels {
		if k.Digest() == "" || k.Digest() != moved.kernels[name].Digest() {
			t.Errorf("%s has only moved, and its digest went from %q to %q", name, k.Digest(), moved.kernels[name].Digest())
		}
		if changed := k.Digest() != edited.kernels[name].Digest(); changed != slices.Contains(reachLeaf, name) && !k.HasRange(metrics.ScratchOps) {
			t.Errorf("%s: changed is %v after an edit of leaf", name, changed)
		}
	}
}

func TestDigestsOnAMD(t *testing.T) {
	t.Parallel()
	var builds []build
	for _, flag := range []string{"-DBASE", "-DMOVED", "-DLEAF_VALUE=3"} {
		base := filepath.Join(t.TempDir(), "shapes")
		amdBuild(t, base, "gfx1201", flag)
		builds = append(builds, load(t, base+".co"))
	}
	checkDigests(t, builds[0], builds[1], builds[2])
}

func TestDigestsOnNVIDIA(t *testing.T) {
	t.Parallel()
	var builds []build
	for _, flag := range []string{"-DBASE", "-DMOVED", "-DLEAF_VALUE=3"} {
		cubin := filepath.Join(t.TempDir(), "shapes.cubin")
		run(t, testenv.CUDA(t, "bin/ptxas"), "-arch=sm_80", ptxOf(t, flag), "-o", cubin)
		builds = append(builds, load(t, cubin))
	}
	checkDigests(t, builds[0], builds[1], builds[2])
}
