package amdgpu

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
	"github.com/tinylib/msgp/msgp"
)

func TestAssemblyAndRecordsAgree(t *testing.T) {
	want := []string{
		"scale gfx908 vgpr=2 agpr=0 vgpr_count=2 sgpr=10 vgpr_spill=0 sgpr_spill=0 scratch=0 lds=0 occupancy=10 dynamic_stack=0",
		"_Z6lookupPii gfx908 vgpr=5 agpr=0 vgpr_count=5 sgpr=16 vgpr_spill=0 sgpr_spill=0 scratch=144 lds=0 occupancy=10 dynamic_stack=0",
	}
	// Joined files, as clang -S writes them for several targets.
	assembly, assemblyErr := readText(strings.NewReader(strings.Repeat(testenv.Sample(t, "amd/small.s"), 2)), "k.s")
	records, recordsErr := readText(strings.NewReader(strings.Repeat(testenv.Sample(t, "amd/small.opt.yaml"), 2)), "k.yaml")
	if err := errors.Join(assemblyErr, recordsErr); err != nil {
		t.Fatal(err)
	}
	for i := range records.Kernels {
		records.Kernels[i].Target = "gfx908"
		records.Kernels[i].Derive()
	}
	want = slices.Repeat(want, 2)
	if diff := cmp.Diff(want, testenv.DescribeAll(assembly.Kernels)) + cmp.Diff(want, testenv.DescribeAll(records.Kernels)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if assembly.Kernels[0].OccupancyEstimated || records.Kernels[0].Source != "src/small.hip:4" {
		t.Errorf("got %+v and %+v", assembly.Kernels[0], records.Kernels[0])
	}
}

func TestCutRecordsAreAnError(t *testing.T) {
	text := testenv.Sample(t, "amd/small.opt.yaml")
	whole, _ := readText(strings.NewReader(text), "k.yaml")
	for size := range len(text) {
		got, err := readText(strings.NewReader(text[:size]), "k.yaml")
		if err == nil && !slices.Equal(testenv.DescribeAll(got.Kernels), testenv.DescribeAll(whole.Kernels[:len(got.Kernels)])) {
			t.Fatalf("%d bytes read as %q", size, testenv.DescribeAll(got.Kernels))
		}
	}
}

func note(kernel map[string]any) []byte {
	data, _ := msgp.AppendIntf(nil, map[string]any{"amdhsa.kernels": []any{kernel}, "amdhsa.target": "amdgcn-amd-amdhsa--gfx908:xnack-"})
	return data
}

func TestKeysThatAreAbsentOrOddAreUnknown(t *testing.T) {
	kernels, err := appendKernels(nil, note(map[string]any{
		".name": "k", ".vgpr_count": 40, ".sgpr_count": -3, ".vgpr_spill_count": uint64(1 << 40), ".sgpr_spill_count": "many",
		".args": []any{map[string]any{".name": "x", ".vgpr_count": 1}},
	}), amdmeta.Origin{}, nil)
	if diff := cmp.Diff([]string{"k gfx908:xnack- vgpr=0..40 vgpr_count=40"}, testenv.DescribeAll(kernels)); diff != "" {
		t.Errorf("error %v; (-want +got):\n%s", err, diff)
	}
}

func FuzzCodeObject(f *testing.F) {
	f.Add([]byte(testenv.Sample(f, "amd/model.co")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if code, err := ReadCodeObject(bytes.NewReader(data), int64(len(data))); err == nil {
			checkSound(t, code.Kernels)
		}
	})
}

func FuzzNote(f *testing.F) {
	f.Add(note(map[string]any{
		".name": "k", ".vgpr_count": 40, ".agpr_count": 8, ".sgpr_count": 9, ".group_segment_fixed_size": 4096,
		".wavefront_size": 64, ".max_flat_workgroup_size": 256, ".uses_dynamic_stack": true,
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, gotErr := skip(data)
		if want, err := msgp.Skip(data); (err == nil) != (gotErr == nil) || err == nil && len(got) != len(want) {
			t.Errorf("skip leaves %d bytes, %v; msgp leaves %d, %v", len(got), gotErr, len(want), err)
		}
		kernels, _ := appendKernels(nil, data, amdmeta.Origin{Release: 22}, nil)
		checkSound(t, kernels)
	})
}

func FuzzText(f *testing.F) {
	assembly := testenv.Sample(f, "amd/small.s")
	_, metadata, _ := strings.Cut(assembly, ".amdgpu_metadata")
	f.Add("\t.type scale,@function\n; NumVgprs: 2\n.amdgpu_metadata" + metadata)
	f.Add(testenv.Sample(f, "amd/small.opt.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		assembly, _ := readText(strings.NewReader(text), "in")
		records, _ := readText(strings.NewReader(text), "in")
		checkSound(t, append(assembly.Kernels, records.Kernels...))
	})
}

func checkSound(t *testing.T, kernels []metrics.Kernel) {
	t.Helper()
	for _, k := range kernels {
		limiters, _ := k.Limiters()
		if k.Name == "" || slices.ContainsFunc(limiters, func(l metrics.Limiter) bool { return l.Cut < 0 }) {
			t.Errorf("got %+v, limited by %v", k, limiters)
		}
	}
}

// readText reads assembly or an optimization record, and returns the first gap as the error.
func readText(r io.Reader, name string) (*Code, error) {
	log := remark.Read(r, name)
	if len(log.Gaps) > 0 {
		return &Code{Kernels: log.Kernels}, log.Gaps[0]
	}
	return &Code{Kernels: log.Kernels}, nil
}
