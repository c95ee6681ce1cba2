package scan

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// The makers of collections take names and contents in turn.

func zipped(tb testing.TB, files ...string) string {
	tb.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		member, err := w.Create(file[0])
		if err != nil {
			tb.Fatal(err)
		}
		_, _ = io.WriteString(member, file[1])
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func tarred(tb testing.TB, files ...string) string {
	tb.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(file[1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// eachCollection reads the same files as a folder and as each kind of archive.
func eachCollection(t *testing.T, files []string, check func(t *testing.T, r *report.Report)) {
	t.Helper()
	for name, r := range map[string]*report.Report{
		"folder":          File(folderOf(t, files...)),
		"zip":             readString(zipped(t, files...)),
		"tar":             readString(tarred(t, files...)),
		"tar.gz":          readString(gzipped(tarred(t, files...))),
		"wheel in folder": File(folderOf(t, "dist/k.whl", zipped(t, files...))),
	} {
		t.Run(name, func(t *testing.T) { check(t, r) })
	}
}

var clutter = []string{
	"CMakeFiles/CMakeError.log", "probe.c:1:10: fatal error: 'absent.h' file not found\n",
	"compile_commands.json", `{"directory": "build"}`,
	"logo.png", "\x89PNG\x00\x00",
	"schema.json", `{"properties": {"schema": {"const": "spillstat/v1"}, "gaps": {}, "kernels": {}}}`,
	"helper.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx908\"\nhelper:\n  s_setpc_b64 s[30:31]\n",
	"CCOB.md", "CCOB is a format.\n",
	"weights", "\x64\x86" + strings.Repeat("\x00", 40),
	"empty", "",
	"notes.txt.gz", gzipped("hello"),
}

func TestBuildFolderListsEachKernelOnce(t *testing.T) {
	library := testenv.Sample(t, "amd/libboth.so")
	files := append([]string{
		"objects/small.o", testenv.Sample(t, "amd/small.o"),
		"lib/libboth.a", testenv.Sample(t, "amd/libboth.a"),
		"lib/libboth.so", library,
		"lib/libboth.so.1", library,
		"last-run.json", stored(t, readString(library)),
	}, clutter...)
	eachCollection(t, files, func(t *testing.T, r *report.Report) {
		t.Helper()
		if diff := cmp.Diff(rows(readString(library)), rows(whole(t, r))); diff != "" || r.Warnings != nil {
			t.Errorf("warnings %q; (-library +collection):\n%s", r.Warnings, diff)
		}
	})
}

func TestRepeatsWithinOneArtifactStay(t *testing.T) {
	bundle := plainBundle(t)
	if r := whole(t, File(folderOf(t, "one.hipfb", bundle, "twice.hipfb", bundle+bundle))); len(r.Kernels) != 8 {
		t.Errorf("got %d kernels, want 8", len(r.Kernels))
	}
}

func TestLogCompletesItsBinary(t *testing.T) {
	for binary, log := range map[string]string{"amd/model.co": "metrics.log", "nvidia/model.fatbin": "nvidia/model.log"} {
		r := whole(t, File(folderOf(t, "a.log", testenv.Sample(t, log), "z.bin", testenv.Sample(t, binary))))
		exact := []metrics.Metric{metrics.VGPR, metrics.SpillBytes, metrics.Occupancy}
		want := readString(testenv.Sample(t, log))
		for i := range want.Kernels {
			want.Kernels[i].Target = r.Kernels[0].Target
		}
		if diff := cmp.Diff(rows(want, exact...), rows(r, exact...)); diff != "" || r.Kernels[0].OccupancyEstimated != r.Kernels[0].IsNVIDIA() || r.Kernels[0].Target == "" {
			t.Errorf("%s: first kernel %+v; (-log +folder):\n%s", binary, r.Kernels[0], diff)
		}
	}
}

func TestDifferentFiguresAreDifferentKernels(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	r := File(folderOf(t, "model.co", testenv.Sample(t, "amd/model.co"), "other.log", strings.Replace(log, "VGPRs Spill: 138", "VGPRs Spill: 300", 1)))
	if len(whole(t, r).Kernels) != 7 {
		t.Errorf("got %q", rows(r))
	}
}

func TestDamagedFileInACollectionIsAGap(t *testing.T) {
	object := testenv.Sample(t, "amd/small.o")
	eachCollection(t, []string{"good.o", object, "cut.o", object[:len(object)/2]}, func(t *testing.T, r *report.Report) {
		t.Helper()
		if len(r.Kernels) != 4 || len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Input, "cut.o") {
			t.Errorf("got %d kernels and gaps %v", len(r.Kernels), r.Gaps)
		}
	})
}

func TestCollectionWithoutKernelsIsAGap(t *testing.T) {
	eachCollection(t, clutter, func(t *testing.T, r *report.Report) {
		t.Helper()
		if len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Cause, "no kernels found: no file in the") {
			t.Errorf("got gaps %v", r.Gaps)
		}
	})
}

func TestStoredReportBesideOtherEvidence(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	with := func(change func(*report.Report)) string {
		r := readString(log)
		change(r)
		return stored(t, r)
	}
	withKernels := func(kernels ...string) string {
		return with(func(r *report.Report) { r.Kernels = append(r.Kernels, testenv.Kernels(kernels...)...) })
	}
	for name, test := range map[string]struct {
		report string
		gaps   int
	}{
		"the last run's":         {withKernels(), 0},
		"a clean kernel is gone": {withKernels("gone vgpr_spill=0 scratch=0"), 0},
		"about to be written":    {"", 0},
		"several are gone":       {withKernels("a vgpr_spill=0 scratch=0", "b vgpr_spill=0 scratch=0"), 1},
		"one that spills":        {withKernels("gone vgpr_spill=4 scratch=16"), 1},
		"with tests":             {with(func(r *report.Report) { r.Tests = []junit.Test{{Name: "t"}} }), 1},
		"with timings":           {with(func(r *report.Report) { r.Timings = []report.Timing{{Name: "t", Median: 1, Samples: 1}} }), 1},
		"of a job that failed":   {stored(t, readString("make: *** [k.o] Error 1\n")), 1},
	} {
		if r := File(folderOf(t, "build.log", log, "r.json", test.report)); len(r.Gaps) != test.gaps || len(r.Kernels) != 6 || r.Warnings != nil {
			t.Errorf("%s: got %d kernels, gaps %v and warnings %q", name, len(r.Kernels), r.Gaps, r.Warnings)
		}
	}
}

func TestFolderOfReports(t *testing.T) {
	r := File(folderOf(t, "a.json", testenv.Sample(t, "stored/report-v1.json"), "check.json", `{"schema":"spillstat/v1","verdict":"pass","findings":[]}`))
	if len(whole(t, r).Kernels) != 6 {
		t.Errorf("got %d kernels, want 6", len(r.Kernels))
	}
}

func TestLinks(t *testing.T) {
	dir, elsewhere := folderOf(t), folderOf(t, "small.o", testenv.Sample(t, "amd/small.o"), "more/model.co", testenv.Sample(t, "amd/model.co"))
	folderOf(t, "sibling.o", "")
	if err := errors.Join(
		os.Symlink(filepath.Join(elsewhere, "small.o"), filepath.Join(dir, "file")),
		os.Symlink(dir, filepath.Join(dir, "loop")),
		os.Symlink(filepath.Join(elsewhere, "more"), filepath.Join(dir, "folder")),
		os.Symlink("..", filepath.Join(dir, "above")),
		os.Symlink("absent", filepath.Join(dir, "dangling.png")),
	); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	var s Scanner
	r := whole(t, s.File(filepath.Join(dir, "loop")))
	if done, total := s.Progress(); len(r.Kernels) != 4+6 || r.Warnings != nil || done != total || total == 0 {
		t.Errorf("got %d kernels, and progress %d of %d", len(r.Kernels), done, total)
	}
	if err := os.RemoveAll(filepath.Join(elsewhere, "more")); err != nil {
		t.Fatal(err)
	}
	if gaps := File(dir).Gaps; len(gaps) != 1 || gaps[0].Cause != "it is a link to nothing" {
		t.Errorf("without the linked folder, got the gaps %v", gaps)
	}
}

func TestTruncatedArchiveIsAGap(t *testing.T) {
	files := []string{"a.cubin", testenv.Sample(t, "nvidia/small.cubin"), "b.fatbin", testenv.Sample(t, "nvidia/model.fatbin")}
	for name, archive := range map[string]string{"zip": zipped(t, files...), "tar": tarred(t, files...), "tar.gz": gzipped(tarred(t, files...))} {
		for size := 0; size < len(archive)-512; size += 64 {
			if len(readString(archive[:size]).Gaps) == 0 {
				t.Fatalf("%s: no gap in %d of %d bytes", name, size, len(archive))
			}
		}
	}
}

// Past its first pages, a binary from a stream is held compressed.
func TestLargeBinaryInAStream(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	bundle := plainBundle(t)
	var joined strings.Builder
	for range 130 {
		joined.WriteString(bundle + strings.Repeat("\x00", rng.IntN(300_000)))
	}
	checkSmall(t, "large", joined.String(), 130)
}

func TestDamagedLogInAFolderIsNotPassedOver(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	for name, text := range map[string]string{
		"wrapped":       testenv.Sample(t, "logs/wrapped.log"),
		"without names": strings.ReplaceAll(log, "Function Name: ", "? "),
		"with a NUL":    "\x00" + log,
		"after JSON":    "{\n  \"preset\": 1\n}\n" + log,
	} {
		if r := File(folderOf(t, "clean.o", testenv.Sample(t, "amd/small.o"), "build.log", text)); len(r.Gaps) == 0 && len(r.Kernels) != 4+6 {
			t.Errorf("%s: got %d kernels and no gap", name, len(r.Kernels))
		}
	}
}

// Nothing is linked from a library, so no other file stands in for its PTX.
func TestLinkedFileWithOnlyPTXIsAGapInAFolder(t *testing.T) {
	fatbin, ptx := testenv.Sample(t, "nvidia/small.fatbin"), testenv.Sample(t, "nvidia/ptx.fatbin")
	object := strings.Replace(testenv.Sample(t, "nvidia/small.o"), fatbin, ptx+strings.Repeat("\x00", len(fatbin)-len(ptx)), 1)
	library := object[:16] + "\x03" + object[17:] // ET_DYN
	for data, gaps := range map[string]int{object: 0, library: 1} {
		if r := File(folderOf(t, "k.fatbin", fatbin, "ptx", data)); len(r.Gaps) != gaps || r.Warnings != nil {
			t.Errorf("want %d gaps; got %v and warnings %q", gaps, r.Gaps, r.Warnings)
		}
	}
}

func TestJoinedTarArchivesAreAGap(t *testing.T) {
	archive := tarred(t, "small.o", testenv.Sample(t, "amd/small.o"))
	if gaps := readString(archive + archive).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "more data follows") {
		t.Errorf("got gaps %v", gaps)
	}
}
