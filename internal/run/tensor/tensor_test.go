package tensor

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func encode(t *testing.T, kind Type, numbers ...any) []byte {
	t.Helper()
	data, err := kind.Encode(numbers...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		kind   Type
		number any
		want   string // empty if it does not fit
	}{
		{"f16", 1.0, "\x00\x3c"}, {"bf16", 1.00390625, "\x80\x3f"}, {"bf16", 1.01171875, "\x82\x3f"}, {"f32", int64(-2), "\x00\x00\x00\xc0"},
		{"i8", int64(-128), "\x80"}, {"u16", int64(65535), "\xff\xff"}, {"u64", int64(1), "\x01\x00\x00\x00\x00\x00\x00\x00"},
		{"i8", int64(128), ""}, {"u8", int64(-1), ""}, {"u32", int64(1 << 32), ""}, {"i32", 1.5, ""}, {"f16", 1e6, ""},
	} {
		if got, err := c.kind.Encode(c.number); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%v as %s: %x, %v", c.number, c.kind, got, err)
		}
	}
}

func TestRandom(t *testing.T) {
	for _, kind := range Types {
		low := int64(-3)
		if kind[0] == 'u' {
			low = 2
		}
		bounds := encode(t, kind, low, int64(5))
		data, least, most := kind.Random(2000, bounds, 1), math.Inf(1), math.Inf(-1)
		for i := range 2000 {
			x := kind.float(kind.at(data, i))
			least, most = min(least, x), max(most, x)
		}
		if least < float64(low) || least > float64(low)+0.1 || most > 5 || most < 4.9 || bytes.Equal(data, kind.Random(2000, bounds, 2)) {
			t.Errorf("%s: from %v to %v", kind, least, most)
		}
	}
	// Stored expectations rest on these numbers.
	if got := Type("u8").Random(6, []byte{0, 255}, 7); !bytes.Equal(got, []byte{0xde, 0xa0, 0x51, 0x65, 0xbe, 0x79}) {
		t.Errorf("seed 7 gives %#v", got)
	}
}

func TestCompare(t *testing.T) {
	nan, inf, loose := math.NaN(), math.Inf(1), Tolerance{1e30, 1e30}
	for _, c := range []struct {
		kind      Type
		got, want []any
		tolerance Tolerance
		message   string
	}{
		{"f32", []any{1.0, 2.5, 4.0}, []any{1.0, 2.0, 3.0}, Tolerance{}, "[1] is 2.5, expected 2; 2 of 3 elements differ"},
		{"f32", []any{102.0}, []any{100.0}, Tolerance{1, 0.01}, ""},
		{"f32", []any{102.5}, []any{100.0}, Tolerance{1, 0.01}, "[0] is 102.5"},
		{"f32", []any{math.Copysign(0, -1)}, []any{0.0}, Tolerance{}, ""},
		{"f16", []any{nan}, []any{1.0}, loose, "[0] is NaN, expected 1"},
		{"f64", []any{1.0}, []any{nan}, loose, "[0] is 1, expected NaN"},
		{"f64", []any{nan, inf}, []any{nan, inf}, Tolerance{}, ""},
		{"f32", []any{1.0}, []any{inf}, loose, "[0] is 1, expected +Inf"},
		{"i64", []any{int64(1<<60 + 1)}, []any{int64(1 << 60)}, Tolerance{}, "[0] is 1152921504606846977"},
		{"i8", []any{int64(-128)}, []any{int64(127)}, Tolerance{Absolute: 1}, "[0] is -128"},
	} {
		if got := c.kind.Compare(encode(t, c.kind, c.got...), encode(t, c.kind, c.want...), c.tolerance, true); !strings.HasPrefix(got, c.message) || (got == "") != (c.message == "") {
			t.Errorf("%+v: %q", c, got)
		}
	}
	for _, kind := range Types {
		want := any(int64(1))
		if kind.IsFloat() {
			want = nan
		}
		if got := kind.Compare(kind.Poison(), encode(t, kind, want), loose, true); !strings.HasPrefix(got, "[0] was never written") || !kind.Vacuous(kind.Poison()) {
			t.Errorf("poison of %s: %q", kind, got)
		}
	}
}

func TestFilesOfNumPy(t *testing.T) {
	t.Chdir(filepath.Join(testenv.Root(t), "testdata/run"))
	for path, kind := range map[string]Type{"x.npy": "f32", "half-v2.npy": "f16"} {
		f, err := Inspect(path, "")
		if err != nil {
			t.Fatal(err)
		}
		if data, err := f.Read(); err != nil || f.Type != kind || !bytes.Equal(data, encode(t, kind, 1.0, -2.5, 0.25, 8.0)) {
			t.Errorf("%+v: %x, %v", f, data, err)
		}
	}
	for path, want := range map[string]string{"fortran.npy": "Fortran order", "big-endian.npy": "little-endian", "doubled.raw": "needs a type", ".": "no regular file"} {
		if _, err := Inspect(path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func FuzzLayout(f *testing.F) {
	for _, name := range []string{"x.npy", "half-v2.npy", "doubled.raw"} {
		f.Add([]byte(testenv.Sample(f, "run/"+name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, kind := range []Type{"", "f32"} {
			if file, err := layout(data, int64(len(data)), kind); err == nil && (file.Count < 1 || int(file.Offset)+file.Count*file.Type.Size() != len(data)) {
				t.Errorf("%+v for %d bytes", file, len(data))
			}
		}
	})
}

func TestUnwritten(t *testing.T) {
	for kind, want := range map[Type][2]int{"f16": {1, 10}, "i64": {1, 10}, "i32": {3, 9}, "u8": {3, 9}} {
		var data []byte
		for _, mark := range ".p.ppppppppp." {
			if mark == 'p' {
				data = append(data, kind.Poison()...)
			} else {
				data = append(data, make([]byte, kind.Size())...)
			}
		}
		if first, count := kind.Unwritten(data); [2]int{first, count} != want {
			t.Errorf("%s: %d from %d, want %v", kind, count, first, want)
		}
	}
}
