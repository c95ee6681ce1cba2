package listing

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheTopIsTheStartOfTheWholeOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for size := range 30 {
		for top := range size + 2 {
			values := make([]int, size)
			for i := range values {
				values[i] = rng.IntN(20)
			}
			want := slices.Sorted(slices.Values(values))[:min(cmp.Or(top, size), size)]
			if got := firstInOrder(values, top, cmp.Compare); !slices.Equal(got, want) {
				t.Errorf("top %d: got %v, want %v", top, got, want)
			}
		}
	}
}
