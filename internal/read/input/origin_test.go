package input

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// profilesOf reads a file, calls between, and returns the profile of each kernel in turn.
func profilesOf(t *testing.T, data []byte, between func(path string) error) (all []*traffic.Profile, gaps []metrics.Gap) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	scanner := scan.Scanner{Origins: true, Decode: metrics.DecodeFigures}
	defer scanner.Close()
	build := scanner.File(path)
	if err := between(path); err != nil {
		t.Fatal(err)
	}
	var kernels []*metrics.Kernel
	for i := range build.Kernels {
		kernels = append(kernels, &build.Kernels[i])
	}
	found, gaps := ProfilesAtOrigins(kernels, traffic.Traffic)
	for _, k := range kernels {
		all = append(all, found[k])
	}
	return all, gaps
}

func TestAPackageIsNotUnpackedAgain(t *testing.T) {
	for _, sample := range []string{"amd/libboth.a", "code/loops.co", "code/loops.cubin", "nvidia/model.fatbin"} {
		data := []byte(testenv.Sample(t, sample))
		want, gaps := profilesOf(t, data, func(string) error { return nil })
		if len(want) == 0 || want[0] == nil || want[len(want)-1] == nil || gaps != nil {
			t.Fatalf("%s: got the profiles %v and the gaps %v", sample, want, gaps)
		}
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data) // a buffer never fails
		_ = w.Close()
		got, gaps := profilesOf(t, packed.Bytes(), os.Remove)
		if diff := cmp.Diff(want, got); diff != "" || gaps != nil {
			t.Errorf("%s: gaps %v (-plain +packed):\n%s", sample, gaps, diff)
		}
	}
}

func TestAFileThatHasChangedGivesNoLines(t *testing.T) {
	data := []byte(testenv.Sample(t, "code/loops.co"))
	_, gaps := profilesOf(t, data, func(path string) error { return os.WriteFile(path, append(data, 0), 0o600) })
	if len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "has changed") {
		t.Errorf("got the gaps %v", gaps)
	}
}
