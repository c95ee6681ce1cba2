package scan

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// These claim sizes that they do not have, so a refusal shows that it came first.
func TestLimitsRefuseBeforeUnpacking(t *testing.T) {
	object := testenv.Sample(t, "amd/small.o")
	var tarBomb, zipBomb bytes.Buffer
	tw := tar.NewWriter(&tarBomb)
	_ = tw.WriteHeader(&tar.Header{Name: "lib.so", Size: 4<<30 + 1})
	_, _ = io.WriteString(tw, object)
	zw := zip.NewWriter(&zipBomb)
	for range 3 {
		_, _ = zw.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, UncompressedSize64: 32 << 30})
	}
	_ = zw.Close()

	nested := object
	for range 16 {
		nested = gzipped(nested)
	}
	lz4Entry := fields(uint16(2), uint16(0), uint32(64), uint64(8), uint32(8), [20]byte{}, uint64(0x2000), uint64(0), uint64(2<<30), uint64(0))
	for name, test := range map[string]struct{ data, want string }{
		"tar":    {tarBomb.String(), "larger than the limit of 4 GiB"},
		"zip":    {zipBomb.String(), "more than the limit of 64 GiB"},
		"bundle": {"CCOB" + fields(uint16(3), uint16(1), uint64(40), uint64(1<<62), uint64(0), uint64(0)), "larger than the limit of 4 GiB"},
		"fatbin": {"\x50\xed\x55\xba" + fields(uint16(1), uint16(16), uint64(len(lz4Entry))) + lz4Entry, "larger than the limit of 1 GiB"},
		"nested": {nested, "deeper than the limit of 16"},
	} {
		if gaps := readString(test.data).Gaps; len(gaps) == 0 || !strings.Contains(gaps[0].Cause, test.want) {
			t.Errorf("%s: got gaps %v, want %q", name, gaps, test.want)
		}
	}
}

func TestSmallFileMayNotGrowWithoutEnd(t *testing.T) {
	nested := "\x01"
	for range 8 {
		nested = zipped(t, slices.Repeat([]string{"m", nested}, 8)...)
	}
	var bomb bytes.Buffer
	zw := zip.NewWriter(&bomb)
	_, _ = zw.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, UncompressedSize64: 3 << 30})
	_ = zw.Close()
	for data, want := range map[string]string{nested: "limit of 10000 members plus", bomb.String(): "limit of 2 GiB plus"} {
		if gaps := readString(data).Gaps; len(gaps) == 0 || !strings.Contains(gaps[0].Cause, want) {
			t.Errorf("got gaps %v, want %q", gaps, want)
		}
	}
}
