package scan

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

var smallKernels = []string{
	"_Z6lookupPii gfx1100 vgpr=5 scratch=144", "_Z6lookupPii gfx90a vgpr=5 scratch=144",
	"scale gfx1100 vgpr=2 scratch=0", "scale gfx90a vgpr=2 scratch=0",
}

func checkSmall(t *testing.T, name, data string, copies int) {
	t.Helper()
	want := slices.Sorted(slices.Values(slices.Repeat(smallKernels, copies)))
	if diff := cmp.Diff(want, rows(readWhole(t, data), metrics.VGPR, metrics.Scratch)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestHostFiles(t *testing.T) {
	for _, sample := range []string{"amd/small.o", "amd/small.obj", "amd/small.dll"} {
		checkSmall(t, sample, testenv.Sample(t, sample), 1)
		checkSmall(t, sample+", compressed", zstded(testenv.Sample(t, sample)), 1)
	}
	library, archive := readWhole(t, testenv.Sample(t, "amd/libboth.so")), readWhole(t, testenv.Sample(t, "amd/libboth.a"))
	if diff := cmp.Diff(rows(library), rows(archive)); diff != "" || len(library.Kernels) != 8 {
		t.Errorf("%d kernels (-shared +static):\n%s", len(library.Kernels), diff)
	}
}

func TestNVIDIAFiles(t *testing.T) {
	want := []string{
		"_Z6lookupPii sm_80 vgpr_count=18 spill_bytes=0 scratch=128 lds=0 occupancy=64 scratch_ops=6 loop_scratch_ops=5 spill_load_bytes=0 loop_scratch_bytes=576",
		"scale sm_80 vgpr_count=8 spill_bytes=0 scratch=0 lds=0 occupancy=64 scratch_ops=0 loop_scratch_ops=0 spill_load_bytes=0 loop_scratch_bytes=0",
	}
	for _, sample := range []string{"nvidia/small.cubin", "nvidia/small.fatbin", "nvidia/small.o"} {
		if diff := cmp.Diff(want, rows(readWhole(t, testenv.Sample(t, sample)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", sample, diff)
		}
	}
}

func plainBundle(t *testing.T) string {
	t.Helper()
	f, err := elf.NewFile(strings.NewReader(testenv.Sample(t, "amd/small.o")))
	if err != nil {
		t.Fatal(err)
	}
	data, err := f.Section(".hip_fatbin").Data()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fields(values ...any) string {
	var out []byte
	for _, value := range values {
		out, _ = binary.Append(out, binary.LittleEndian, value)
	}
	return string(out)
}

// compressedBundle wraps a real bundle in a header of each version.
func compressedBundle(plain string, version, method uint16) string {
	packed := zstded(plain)
	if method == 0 {
		var out bytes.Buffer
		w := zlib.NewWriter(&out)
		_, _ = io.WriteString(w, plain)
		_ = w.Close()
		packed = out.String()
	}
	sizes := []string{
		1: fields(uint32(len(plain))),
		2: fields(uint32(24+len(packed)), uint32(len(plain))),
		3: fields(uint64(32+len(packed)), uint64(len(plain))),
	}
	hash := md5.Sum([]byte(plain))
	return "CCOB" + fields(version, method) + sizes[version] + string(hash[:8]) + packed
}

func TestEveryKernelOfJoinedBundlesCounts(t *testing.T) {
	plain := plainBundle(t)
	joined := plain
	for version := range uint16(3) {
		for method := range uint16(2) {
			joined += strings.Repeat("\x00", int(version*method)*3000) + compressedBundle(plain, version+1, method)
		}
	}
	checkSmall(t, "bundles", joined+plain, 8)
}

func TestArchiveFormats(t *testing.T) {
	ar := testenv.Program(t, "llvm-ar-22")
	for _, format := range []string{"gnu", "bsd", "coff"} {
		dir := t.TempDir()
		object := filepath.Join(dir, "an-object-with-a-long-name.o")
		if err := os.WriteFile(object, []byte(testenv.Sample(t, "amd/small.obj")), 0o644); err != nil {
			t.Fatal(err)
		}
		library := filepath.Join(dir, "lib.a")
		if out, err := exec.CommandContext(t.Context(), ar, "qcs", "--format="+format, library, object, object).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		checkSmall(t, format, testenv.ReadFile(t, library), 2)
	}
}

// Clang writes the bigobj form only when it must.
func TestBigCOFF(t *testing.T) {
	dir := t.TempDir()
	var source strings.Builder
	for i := range 66_000 {
		fmt.Fprintf(&source, ".section .s%d\n", i)
	}
	source.WriteString(".section .hip_fatbin\n.incbin \"bundle\"\n")
	if err := os.WriteFile(filepath.Join(dir, "bundle"), []byte(plainBundle(t)), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "clang-22"), "--target=x86_64-pc-windows-msvc", "-x", "assembler", "-c", "-", "-o", "big.obj")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(source.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checkSmall(t, "bigobj", testenv.ReadFile(t, filepath.Join(dir, "big.obj")), 1)
}

// Wherever a binary is cut, either there is a gap or nothing was lost.
func TestTruncatedBinaryIsAGap(t *testing.T) {
	samples := map[string]string{"bundle": plainBundle(t), "version 1": compressedBundle(plainBundle(t), 1, 1)}
	for _, name := range []string{
		"amd/model.co", "amd/libboth.so", "amd/libboth.a", "amd/small.dll", "amd/small.obj", "amd/small.s",
		"nvidia/small.cubin", "nvidia/model.fatbin", "nvidia/small.o",
	} {
		samples[name] = testenv.Sample(t, name)
	}
	for name, data := range samples {
		want := rows(readWhole(t, data))
		for size := 0; size < len(data); size += 1 + len(data)/400 {
			if r := readString(data[:size]); len(r.Gaps) == 0 && !slices.Equal(rows(r), want) {
				t.Fatalf("%s cut to %d bytes has no gap, and reads as %q", name, size, rows(r))
			}
		}
	}

	archive := samples["amd/libboth.a"]
	lastMember := strings.LastIndex(archive, "`\n\x7fELF") - 58
	if gaps := readString(archive[:lastMember]).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "its index names a member") {
		t.Errorf("cut between members: got gaps %v", gaps)
	}
}

func TestDamagedCompressedBundleIsAGap(t *testing.T) {
	bundle := compressedBundle(plainBundle(t), 3, 1)
	want := rows(readWhole(t, bundle))
	for i := 4; i < len(bundle); i += 7 {
		damaged := []byte(bundle)
		damaged[i] ^= 0x10
		if r := readString(string(damaged)); len(r.Gaps) == 0 && !slices.Equal(rows(r), want) {
			t.Fatalf("with byte %d changed there is no gap, and it reads as %q", i, rows(r))
		}
	}
}

func TestEntryThatIsNoGPUCodeIsAGap(t *testing.T) {
	r := readString(strings.Replace(plainBundle(t), "\x7fELF", "junk", 1))
	if len(r.Kernels) != 2 || len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Error(), "gfx1100): this should be GPU code") {
		t.Errorf("got %d kernels and gaps %v", len(r.Kernels), r.Gaps)
	}
}

func TestUnitWithoutMachineCodeIsAGap(t *testing.T) {
	r := readString(testenv.Sample(t, "nvidia/small.fatbin") + testenv.Sample(t, "nvidia/ptx.fatbin"))
	if len(r.Kernels) != 2 || len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Cause, "only PTX") {
		t.Errorf("got %d kernels and gaps %v", len(r.Kernels), r.Gaps)
	}
}
