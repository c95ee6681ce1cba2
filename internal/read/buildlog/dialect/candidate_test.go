package dialect

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetKeepsItsEndsAndItsCopies(t *testing.T) {
	var s Candidates
	for _, figure := range rand.New(rand.NewPCG(1, 1)).Perm(1000) {
		old, before := s, slices.Clone(s)
		if s = s.With(figure).With(figure); !slices.Equal(old, before) {
			t.Fatalf("adding %d changed a copy", figure)
		}
	}
	if len(s) != mostCandidates || s[0] != 0 || s[mostCandidates-1] != 999 || !slices.IsSorted(s) {
		t.Errorf("got %v", s)
	}
}
