package harm

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/metrics"
)

func compare(base, head string) Comparison {
	return Compare(&metrics.Kernel{Code: &metrics.Code{Mix: "0;" + base}}, &metrics.Kernel{Code: &metrics.Code{Mix: "0;" + head}})
}

func TestHarms(t *testing.T) {
	for _, c := range []struct{ edit, base, head, want string }{
		{"no matrix is left", "f0 20 m=1", "f0 24", "[matrix]"},
		{"one of two loops loses it", "f0 9;l1 20 m=4;l1 20 m=4", "f0 9;l1 20 m=4;l1 90", "[matrix]"},
		{"one of two products does", "f0 9;l1 20 m=8 Lg16=2", "f0 9;l1 90 m=4 Lg16=2", "[matrix]"},
		{"less unrolling", "f0 9;l1 80 m=16 Lg16=8;l1 20 m=4 Lg16=2", "f0 9;l1 20 m=4 Lg16=2", "[]"},
		{"larger shapes", "f0 9;l1 40 m=16 Lg16=8", "f0 9;l1 33 m=8 Lg16=8", "[]"},
		{"waits", "f0 9;l1 20 a=3 q=1", "f0 9;l1 30 q=4", "[serialized]"},
		{"the user's own wait", "f0 9;l1 20 q=1", "f0 9;l1 40 q=2", "[]"},
		{"a literal", "f0 20", "f0 24 d=1 c=2", "[fp64]"},
		{"a literal beside doubles", "f0 20 d=4", "f0 24 d=5 c=2", "[fp64]"},
		{"a literal beside sinf", "f0 90 o=3", "f0 94 d=1 c=2 o=3", "[fp64]"},
		{"sinf", "f0 20", "f0 90 o=3", "[]"},
		{"printf", "f0 20", "f0 40 c=2", "[]"},
		{"more doubles", "f0 9;l1 9 d=1 c=1", "f0 9;l1 30 d=4 c=4;l1 9 d=1 c=1", "[]"},
		{"narrow with no loop", "f0 20 Lg16=1 Sg16=1", "f0 30 Lg2=8 Sg16=1", "[narrow]"},
		{"narrow and rolled", "f0 9;l1 40 Lg16=4", "f0 9;l1 8 Lg4=1", "[narrow]"},
		{"only the tail is left", "f0 9;l1 20 Lg16=1;l1 8 Lg4=1", "f0 9;l1 8 Lg4=1", "[narrow]"},
		{"unaligned shared memory", "f0 9;l1 20 Ls16=2", "f0 9;l1 24 Ls4p=4", "[narrow]"},
		{"a pair for 8 bytes", "f0 9;l1 20 Ls8=2", "f0 9;l1 20 Ls4p=2", "[]"},
		{"rolled with a tail", "f0 9;l1 40 Lg16=4", "f0 9;l1 12 Lg16=1;l1 8 Lg4=1", "[]"},
		{"a little of the prologue", "f0 40 Lg8=1 Lg4=2;l1 90 Lg16=16", "f0 41 Lg4=4;l1 90 Lg16=16", "[]"},
		{"an operand is dropped", "f0 9;l1 20 Lg16=1 Lg4=1", "f0 9;l1 12 Lg4=1", "[]"},
		{"generic", "f0 20 Lg4=1 Ss4=1", "f0 24 Lg4=1 Sf4=1", "[generic]"},
		{"a new pointer", "f0 20 Lg4=1", "f0 24 Lg4=1 Lg8=1 Lf4=1", "[]"},
		{"a literal beside conversions", "f0 30;l1 14 d=1 c=1 Lg4=1", "f0 30;l1 18 d=3 c=5 Lg4=1", "[fp64]"},
		{"a smaller type", "f0 31 Lg8=2 Sg8=1", "f0 31 Lg4=2 Sg4=1", "[]"},
		{"a smaller type in one of two loops", "f0 9;l1 20 Lg8=1;l1 8 Lg4=1", "f0 9;l1 18 Lg4=1;l1 8 Lg4=1", "[]"},
		{"half of a load is unused", "f0 9;l1 189 Ls8=2", "f0 9;l1 180 Ls8=1 Ls4=1", "[]"},
		{"a load becomes scalar", "f0 9;l1 79 Lg4=1;l2 14 Lg2=1", "f0 9;l1 90 Lk4=1;l2 50 Lg2=4;l2 13 Lg2=1", "[]"},
		{"one loop shrinks and another grows", "f0 9;l1 138 Lg16=10;l1 50 Lg4=2", "f0 9;l1 116 Lg16=6;l1 90 Lg4=18", "[]"},
		{"one of two loops waits", "f0 9;l1 23 a=3 q=1;l1 23 a=3 q=1", "f0 9;l1 23 a=3 q=1;l1 32 q=4", "[serialized]"},
		{"printf's strings", "f0 9;f0 90;l1 8 Lg1=1", "f0 9;f0 90;l1 8 Lf1=1", "[]"},
		{"a stub gets its code", "f0 12;f0 700 Lg8=52;l1 21 Lg8=3", "f0 900 d=1 c=2;l1 800 m=9 Lg4=50 Lf2=8 x=200", "[]"},
		{"only a stub is left", "f0 900;l1 800 m=9 Lg4=50", "f0 12;f0 700 Lg8=52;l1 21 Lg8=3", "[matrix]"},
		{"lanes", "f0 9;l1 100", "f0 9;l1 120 y=20", "[copies]"},
		{"a few copies", "f0 9;l1 100", "f0 9;l1 108 x=8", "[]"},
		{"copies in place of scratch", "f0 9;l1 120 Lp4=10 Sp4=10", "f0 9;l1 120 x=20", "[]"},
		{"copies, unrolled", "f0 9;l1 100 x=20", "f0 9;l1 400 x=80;l1 100 x=20", "[]"},
	} {
		names := []Name{}
		for _, h := range compare(c.base, c.head).Harms() {
			names = append(names, h.Name)
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("%s: got %s, want %s", c.edit, got, c.want)
		}
	}
}

func TestOneSignatureRulesOutASmallerType(t *testing.T) {
	kernel := func(name, mix string) *metrics.Kernel {
		return &metrics.Kernel{Name: name, Code: &metrics.Code{Mix: "0;f0 9;l1 20 " + mix}}
	}
	base := kernel("_Z1kPf", "Lg8=1")
	same, other := Compare(base, kernel("_Z1kPf", "Lg4=1")).Harms(), Compare(base, kernel("_Z1kPi", "Lg4=1")).Harms()
	if len(same) != 1 || same[0].Name != Narrow || other != nil {
		t.Errorf("got %v under one signature, and %v under another", same, other)
	}
}

func TestLoopsKeepTheirPartnersWhenOneIsAdded(t *testing.T) {
	c := compare("f0 9;l1 200 m=16;l1 10 Sg4=1", "f0 9;l1 12 Lg4=1;l1 260 m=16;l1 10 Sg4=1")
	if diff := cmp.Diff([]int{0, -1, 1, 2}, c.Partners()); diff != "" {
		t.Error(diff)
	}
	if moves := c.Moves(5); len(moves) != 2 || moves[0].HeadRegion != 2 {
		t.Errorf("got %+v", moves)
	}
}
