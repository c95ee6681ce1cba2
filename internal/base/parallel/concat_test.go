package parallel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestConcat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		parts := make([][]int, n)
		for i := range parts {
			parts[i] = rng.Perm(rng.IntN(3) * rng.IntN(300))
		}
		if !slices.Equal(Concat(parts), slices.Concat(parts...)) {
			t.Errorf("%d parts are joined wrongly", n)
		}
	}
}
