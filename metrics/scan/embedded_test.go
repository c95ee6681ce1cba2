package scan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// withData returns a host object for a system, with data in one of its sections.
func withData(t *testing.T, triple, section, data string) string {
	t.Helper()
	dir := folderOf(t, "data", data, "k.s", fmt.Sprintf(".section %s\n.incbin \"data\"\n", section))
	tool(t, dir, "", "llvm-mc-22", "--triple", triple, "--filetype=obj", "k.s", "-o", "k.o")
	return testenv.ReadFile(t, filepath.Join(dir, "k.o"))
}

// embeddable returns GPU code in each form that an array can have.
func embeddable(t *testing.T) []string {
	t.Helper()
	_, rest, _ := strings.Cut(testenv.Sample(t, "amd/small.obj"), "CCOB")
	compressed := "CCOB" + rest
	compressed = compressed[:int(compressed[8])|int(compressed[9])<<8] // the low bytes of its size
	return []string{
		testenv.Sample(t, "nvidia/small.cubin"), testenv.Sample(t, "nvidia/model.fatbin"), testenv.Sample(t, "amd/model.co"), plainBundle(t), compressed,
	}
}

func TestCodeInArrays(t *testing.T) {
	var data string
	var want []string
	for padding := range 9 {
		for _, code := range embeddable(t) {
			data += strings.Repeat("\xff", padding) + code
			want = append(want, rows(readWhole(t, code))...)
		}
	}
	slices.Sort(want)
	for triple, section := range map[string]string{"x86_64-linux": ".rodata.kernels", "aarch64-linux": ".data", "x86_64-windows": `.rdata,"dr"`} {
		if diff := cmp.Diff(want, rows(readWhole(t, withData(t, triple, section, data)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", triple, diff)
		}
	}
}

func TestMagicNumbersAloneAreNoCode(t *testing.T) {
	cubin := testenv.Sample(t, "nvidia/small.cubin")
	noise := strings.Repeat("some text ", 20)
	data := strings.Join([]string{cubin[:20], "\x50\xed\x55\xba\x01\x00\x10\x00", "CCOB\x02\x00\x01\x00", "__CLANG_OFFLOAD_BUNDLE__", cubin}, noise)
	if diff := cmp.Diff(rows(readString(cubin)), rows(readWhole(t, withData(t, "x86_64-linux", ".rodata", data)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCutCodeInAnArrayIsAGap(t *testing.T) {
	cubin := testenv.Sample(t, "nvidia/small.cubin")
	gaps := readString(withData(t, "x86_64-linux", ".rodata", cubin+cubin[:len(cubin)/2])).Gaps
	if want := fmt.Sprintf("in(.rodata at offset %d)", len(cubin)); len(gaps) != 1 || gaps[0].Input != want {
		t.Errorf("got %v, want a gap for %s", gaps, want)
	}
}
