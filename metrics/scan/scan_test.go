package scan

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
	"golang.org/x/text/encoding/unicode"
)

func gzipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return out.String()
}

func zstded(s string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(s), nil))
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
	return func(s string) string {
		s, _ = unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return s
	}
}

var encodings = map[string]func(string) string{
	"BOM":             func(s string) string { return "\ufeff" + s },
	"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
	"gzip":            gzipped,
	"gzip in members": func(s string) string { return gzipped(s[:len(s)/2]) + gzipped(s[len(s)/2:]) },
	"zstd":            zstded,
	"pzstd":           func(s string) string { return "\x50\x2a\x4d\x18\x04\x00\x00\x00size" + zstded(s) },
	"all at once":     func(s string) string { return gzipped(zstded(utf16(unicode.LittleEndian, unicode.UseBOM)(s))) },
}

func stored(tb testing.TB, r *report.Report) string {
	tb.Helper()
	var out strings.Builder
	if err := r.Write(&out); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func readString(s string) *report.Report { return Read(strings.NewReader(s), "in") }

// readWhole reads an input that must have no gap.
func readWhole(t *testing.T, s string) *report.Report {
	t.Helper()
	return whole(t, readString(s))
}

func whole(t *testing.T, r *report.Report) *report.Report {
	t.Helper()
	for _, gap := range r.Gaps {
		t.Errorf("unexpected gap: %v", gap)
	}
	return r
}

// rows describes a report's kernels, in an order of their own.
func rows(r *report.Report, only ...metrics.Metric) []string {
	return slices.Sorted(slices.Values(testenv.DescribeAll(r.Kernels, only...)))
}

func TestEncodingsChangeNothing(t *testing.T) {
	for _, sample := range []string{"amd/small.s", "amd/small.opt.yaml", "nvidia/model.log"} {
		text := testenv.Sample(t, sample)
		for name, encode := range encodings {
			if diff := cmp.Diff(stored(t, readWhole(t, text)), stored(t, readString(encode(text)))); diff != "" {
				t.Errorf("%s as %s (-want +got):\n%s", sample, name, diff)
			}
		}
	}

	log := strings.ReplaceAll(testenv.Sample(t, "metrics.log"), "src/", "sørce/")
	want := stored(t, readString(log))
	if !strings.Contains(want, "sørce/recurrence.h:19") {
		t.Fatalf("the plain log reads as:\n%s", want)
	}
	for name, encode := range encodings {
		for kind, text := range map[string]string{"log": log, "report": want} {
			got := Read(iotest.OneByteReader(strings.NewReader(encode(text))), "in")
			if diff := cmp.Diff(want, stored(t, got)); diff != "" {
				t.Errorf("%s as %s (-want +got):\n%s", kind, name, diff)
			}
		}
	}
}

func TestUTF16WithNoMarkIsAGap(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	for name, text := range map[string]string{"build.txt": log, "report.json": stored(t, readString(log)), "tests.xml": `<testsuite name="s"/>`} {
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			unmarked := utf16(order, unicode.IgnoreBOM)(text)
			for _, r := range []*report.Report{readString(unmarked), File(folderOf(t, "good.log", log, name, unmarked))} {
				if len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Cause, "UTF-16 with no byte order mark") {
					t.Errorf("%s: got the gaps %v", name, r.Gaps)
				}
			}
		}
	}
}

func TestLogsThatLookLikeSomethingElse(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	for name, text := range map[string]string{
		"JSON first line": "{\"preset\": \"release\"}\n" + log,
		"brace":           "{ cmake --build . ; }\n" + log,
		"UTF-16 appended": "configured\r\n" + utf16(unicode.LittleEndian, unicode.IgnoreBOM)(log),
	} {
		if r := readString(text); len(r.Kernels) != 6 || len(r.Gaps) > 0 {
			t.Errorf("%s: got %d kernels and gaps %v", name, len(r.Kernels), r.Gaps)
		}
	}
}

func TestUnusableInputIsAGap(t *testing.T) {
	log := testenv.Sample(t, "metrics.log")
	for _, test := range []struct{ text, want string }{
		{"", "in: no kernels found: the log is empty"},
		{gzipped(""), "in: no kernels found: the log is empty"},
		{"ninja: no work to do.\n", "in: no kernels found: the log has no resource remarks"},
		{`{"schema":"spillstat/v1","kernels":[]}`, "in: no kernels found: the report lists none"},
		{`{"schema":"spillstat/v1","kernels":[{"name":"k"}],"gaps":[{"input":"a.log","line":3,"cause":"failed"}]}`, "in: a.log:3: failed"},
		{"{}", "in: this JSON is not a report"},
		{"\x7fELF\x02\x01" + log, "in: the ELF file is damaged"},
		{"\x89PNG\x1a\x00", "in: no kernels found: this is no log"},
		{"!<thin>\n", "in: no kernels found: the file holds no GPU code"},
		{"\xfd7zXZ\x00", "in: cannot decompress"},
		{lfsPointer, "in: it is a Git LFS pointer"},
		{testenv.Sample(t, "nvidia/ptx.fatbin"), "in(fatbin at offset 0): holds only PTX"},
		{"// PTX\n.version 7.8\n.target sm_80\n", "in: holds only PTX"},
		{"BC\xc0\xde", "in: holds only LLVM bitcode"},
		{"\x1f\x8bnonsense..", "in: cannot decompress"},
		{"\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00", "in: cannot read: the zstd stream is damaged, or its window is larger than the limit of 128 MiB"},
	} {
		if gaps := readString(test.text).Gaps; len(gaps) != 1 || !strings.HasPrefix(gaps[0].Error(), test.want) {
			t.Errorf("got %v, want %s", gaps, test.want)
		}
	}
}

func TestTruncatedCompressionIsAGap(t *testing.T) {
	for _, sample := range []string{"logs/symbolic.log", "metrics.log", "stored/report-v1.json"} {
		for _, compress := range []func(string) string{gzipped, zstded} {
			whole := compress(testenv.Sample(t, sample))
			for size := range len(whole) {
				if len(readString(whole[:size]).Gaps) == 0 {
					t.Fatalf("%s: no gap in %d of %d bytes", sample, size, len(whole))
				}
			}
		}
	}
}

type failsOnce struct{ failed bool }

func (f *failsOnce) Read([]byte) (int, error) {
	if f.failed {
		return 0, io.EOF
	}
	f.failed = true
	return 0, errors.New("flaky disk")
}

func TestErrorWhileSniffingIsAGap(t *testing.T) {
	r := Read(io.MultiReader(strings.NewReader(testenv.Sample(t, "logs/symbolic.log")), &failsOnce{}), "in")
	if len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Cause, "flaky disk") {
		t.Errorf("got gaps %v", r.Gaps)
	}
}

func FuzzRead(f *testing.F) {
	log := testenv.Sample(f, "logs/symbolic.log")
	for _, encode := range encodings {
		f.Add(encode(log))
	}
	for _, sample := range []string{
		"amd/libboth.a", "amd/small.o", "amd/small.dll", "amd/small.obj", "amd/bitcode.o", "amd/small.s", "amd/small.opt.yaml",
		"nvidia/small.o", "nvidia/model.fatbin",
	} {
		f.Add(testenv.Sample(f, sample))
	}
	f.Add(zipped(f, "k.log", log))
	f.Add(tarred(f, "k.log", log))
	f.Add(stored(f, &report.Report{Kernels: []metrics.Kernel{{Name: "k"}}}))
	f.Fuzz(func(t *testing.T, text string) {
		if r := readString(text); len(r.Kernels)+len(r.Tests)+len(r.Gaps) == 0 {
			t.Error("no kernel, test or gap")
		}
	})
}

func TestLogAndTestsInOneFile(t *testing.T) {
	log, chatter := testenv.Sample(t, "metrics.log"), strings.Repeat("Building k.o\n", 20_000)
	const suite, row = "<testsuite name=\"s\"><testcase name=\"t\"/></testsuite>\n", "ROCKE_RESULT|c|t|0||logic\n"
	for i, text := range []string{suite + chatter + log, log + chatter + suite, row + log, log + row, chatter + suite + log} {
		for _, encode := range []func(string) string{strings.Clone, encodings["UTF-16LE"]} {
			if r := readWhole(t, encode(text)); len(r.Kernels) != 6 || len(r.Tests) != 1 {
				t.Errorf("%d: got %d kernels and %d tests", i, len(r.Kernels), len(r.Tests))
			}
		}
	}
	output := "<testsuite name=\"s\"><testcase name=\"t\"><system-out><![CDATA[\n" + log + "]]></system-out></testcase></testsuite>"
	if r := readWhole(t, output); len(r.Kernels) != 0 {
		t.Errorf("got %d kernels from a test's output", len(r.Kernels))
	}
}
