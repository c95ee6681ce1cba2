package demangle

import (
	"math/rand/v2"
	"testing"

	itanium "github.com/ianlancetaylor/demangle"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const usualSymbol = "_ZL14attention_tileILi64ELin2EL11tensor_type8ELb0EfLm4E6__halfEvPKcS2_"

// agrees reports whether the quick way took the symbol.
func agrees(t *testing.T, symbol string) bool {
	t.Helper()
	got, ok := quickShort(symbol)
	if want, err := itanium.ToString(symbol, itanium.NoParams, itanium.NoRust); ok && (got != want || err != nil) {
		t.Fatalf("%s: got %q, and the library %q, %v", symbol, got, want, err)
	}
	return ok
}

func TestQuickShortAgreesOnMadeUpSymbols(t *testing.T) {
	pieces := []string{"N", "L", "I", "I", "E", "E", "1k", "1k", "3ns_", "Li4E", "Lb1E", "Lyn0E", "L1e2E", "Lc1E", "f", "j", "v", "B1t", "_0", "S_", "P", "K", "J", "12_GLOBAL__N_1", ".x"}
	rng, taken := rand.New(rand.NewPCG(9, 9)), 0
	for range 200_000 {
		symbol := "_Z" + []string{"1k", "1kI", "N1a1kI", "N", "L"}[rng.IntN(5)]
		for range rng.IntN(6) {
			symbol += pieces[rng.IntN(len(pieces))]
		}
		if agrees(t, symbol) {
			taken++
		}
	}
	if !agrees(t, usualSymbol) || taken < 10_000 {
		t.Errorf("it took %d", taken)
	}
}

func TestQuickShortAgreesOnRealSymbols(t *testing.T) {
	rows, taken := testenv.Table(t, testenv.Shared(t, "logs/*-serial.truth.tsv")[0]), 0
	for _, row := range rows {
		if agrees(t, row["name"]) {
			taken++
		}
	}
	if t.Logf("%d of %d", taken, len(rows)); taken < len(rows)/2 {
		t.Error("it takes too few to be worth having")
	}
}

func FuzzQuickShort(f *testing.F) {
	f.Add(usualSymbol)
	f.Add("_ZN4blas9transposeIfLi32EEEvPT_")
	f.Fuzz(func(t *testing.T, symbol string) { agrees(t, symbol) })
}

func BenchmarkShort(b *testing.B) {
	b.Run("quick", func(b *testing.B) {
		for b.Loop() {
			quickShort(usualSymbol)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			readable(usualSymbol, itanium.NoParams)
		}
	})
}
