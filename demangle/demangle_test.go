package demangle

import (
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestNames(t *testing.T) {
	for _, test := range []struct{ symbol, short, full string }{
		{"_ZN4blas9transposeIfLi32EEEvPT_", "blas::transpose<float, 32>", "void blas::transpose<float, 32>(float*)"},
		{"_ZL5localPf.intern.9f86d081884c7d65", "local", "local(float*)"},
		{"_ZL5localPf.intern.9f86d081884c7d65.kd", "local", "local(float*)"},
		{"__nv_static_22__fa189c8f_4_s_cu__Z1kv__Z5localPf", "local", "local(float*)"},
		{"axpy", "axpy", "axpy"},
		{"_Z99broken", "_Z99broken", "_Z99broken"},
		{"", "", ""},
	} {
		if short, full := Short(test.symbol), Full(test.symbol); short != test.short || full != test.full {
			t.Errorf("%s: got %q and %q, want %q and %q", test.symbol, short, full, test.short, test.full)
		}
	}
}

func TestRealListsDemangle(t *testing.T) {
	for _, path := range testenv.Shared(t, "ignore-lists/*.txt") {
		for symbol := range strings.FieldsSeq(testenv.ReadFile(t, path)) {
			if name := Short(symbol); strings.HasPrefix(name, "_Z") {
				t.Errorf("%s stays mangled", symbol)
			}
		}
	}
}

// Each parameter is a pair of the one before, so the name doubles at every step.
func TestExponentialNameIsBounded(t *testing.T) {
	symbol := "_Z1f1pIiiE"
	for i := range 60 {
		ref := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		symbol += "S_I" + ref + ref + "E"
	}
	if n := len(Full(symbol)); n > 1<<maxNameLog2 {
		t.Errorf("the name has %d bytes", n)
	}
}

func FuzzNames(f *testing.F) {
	f.Add("_ZN4blas9transposeIfLi32EEEvPT_")
	f.Add("_ZL5localPf.intern.9f86")
	f.Fuzz(func(t *testing.T, symbol string) {
		if symbol != "" && (Short(symbol) == "" || Full(symbol) == "") {
			t.Errorf("%q has an empty name", symbol)
		}
	})
}
