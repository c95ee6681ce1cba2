package tensor

import (
	"fmt"
	"math"
)

// A Tolerance allows a difference of Absolute plus Relative times the expected value.
type Tolerance struct{ Absolute, Relative float64 }

// Compare returns "" if got matches want, which is as long. Otherwise it gives the first
// mismatch and their number. A NaN matches only a NaN, and an infinity only itself. If got
// began as poison, a float that is still so matches only poison.
func (t Type) Compare(got, want []byte, tolerance Tolerance, poisoned bool) string {
	count, first, wrong, poison := len(want)/t.Size(), 0, 0, t.poison()
	for i := range count {
		g, w := t.at(got, i), t.at(want, i)
		if g != w && (poisoned && (g == poison || w == poison && t.IsFloat()) || !t.near(g, w, tolerance)) {
			wrong++
			if wrong == 1 {
				first = i
			}
		}
	}
	if wrong == 0 {
		return ""
	}
	is := "is " + t.format(t.at(got, first))
	if poisoned && t.at(got, first) == poison {
		is = "was never written"
	}
	return fmt.Sprintf("[%d] %s, expected %s; %d of %d elements differ", first, is, t.format(t.at(want, first)), wrong, count)
}

func (t Type) near(got, want uint64, tolerance Tolerance) bool {
	g, w := t.float(got), t.float(want)
	gap := math.Abs(g - w)
	switch {
	case math.IsNaN(g) || math.IsNaN(w):
		return math.IsNaN(g) && math.IsNaN(w)
	case math.IsInf(g, 0) || math.IsInf(w, 0):
		return g == w
	case t[0] == 'i': // a float64 cannot tell large neighbours apart
		gap = float64(uint64(max(t.signed(got), t.signed(want)) - min(t.signed(got), t.signed(want))))
	case t[0] == 'u':
		gap = float64(max(got, want) - min(got, want))
	}
	return gap <= tolerance.Absolute+tolerance.Relative*math.Abs(w)
}

// Vacuous reports whether data holds nothing but poison and NaNs, so that matching it proves
// nothing.
func (t Type) Vacuous(data []byte) bool {
	poison := t.poison()
	for i := range len(data) / t.Size() {
		if bits := t.at(data, i); bits != poison && !math.IsNaN(t.float(bits)) {
			return false
		}
	}
	return true
}

// Unwritten returns the first and the number of the elements that are still poison. An integer
// can be so by chance, so integers count only in runs of 8 bytes.
func (t Type) Unwritten(data []byte) (first, count int) {
	poison, least, run := t.poison(), 1, 0
	if !t.IsFloat() {
		least = 8 / t.Size()
	}
	for i := range len(data) / t.Size() {
		run++
		switch {
		case t.at(data, i) != poison:
			run = 0
		case run == least && count == 0:
			first, count = i+1-run, run
		case run == least:
			count += run
		case run > least:
			count++
		}
	}
	return first, count
}
