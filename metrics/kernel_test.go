package metrics

import "testing"

func TestBounds(t *testing.T) {
	for name, test := range map[string]struct {
		fill        func(*Kernel)
		least, most int
	}{
		"unknown":       {func(*Kernel) {}, 0, Unbounded},
		"zero":          {func(k *Kernel) { k.Set(Scratch, 0) }, 0, 0},
		"out of range":  {func(k *Kernel) { k.Set(Scratch, Unbounded) }, 0, Unbounded},
		"candidates":    {func(k *Kernel) { k.SetCandidates(Scratch, []int{9, 4, 6}) }, 4, 9},
		"maybe unknown": {func(k *Kernel) { k.SetCandidates(Scratch, []int{9, Unknown}) }, 0, Unbounded},
		"dynamic stack": {func(k *Kernel) { k.Set(Scratch, 16); k.Set(DynamicStack, 1) }, 16, Unbounded},
	} {
		var k Kernel
		test.fill(&k)
		if least, most := k.Bounds(Scratch); least != test.least || most != test.most {
			t.Errorf("%s: got %d to %d, want %d to %d", name, least, most, test.least, test.most)
		}
	}
}

func TestEqualCandidatesAreAFigure(t *testing.T) {
	var k Kernel
	k.SetCandidates(VGPR, []int{7, 7})
	if figure, ok := k.Get(VGPR); figure != 7 || !ok || k.Ambiguous() {
		t.Errorf("got %d, known %v, ambiguous %v; want a plain 7", figure, ok, k.Ambiguous())
	}
}

func TestCopiesAreIndependent(t *testing.T) {
	var original Kernel
	original.SetCandidates(VGPR, []int{1, 2})
	changed := original
	changed.Set(VGPR, 3)
	if !original.Ambiguous() || changed.Ambiguous() || Compare(&original, &changed) == 0 {
		t.Errorf("original has candidates %v, the copy %v", original.Candidates(VGPR), changed.Candidates(VGPR))
	}
}

func TestLookupFindsEveryMetric(t *testing.T) {
	for _, m := range All() {
		if got, ok := Lookup(m.String()); !ok || got != m {
			t.Errorf("Lookup(%q) = %v, %v", m, got, ok)
		}
	}
	if _, ok := Lookup(""); ok {
		t.Error("the empty name is a metric")
	}
}
