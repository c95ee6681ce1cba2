package buildlog

import (
	"strings"
	"testing"
)

func TestEveryCueIsFoundAtEveryOffset(t *testing.T) {
	for i, d := range dialects {
		for _, cue := range d.cues {
			for offset := range 2 * stride {
				line := strings.Repeat("~", offset) + cue
				if cuedBy([]byte(line))&(1<<i) == 0 || cuedBy([]byte(line+"~~~~"))&(1<<i) == 0 {
					t.Errorf("%q is not found in %q", cue, line)
				}
			}
		}
	}
}

func FuzzCued(f *testing.F) {
	f.Add("ptxas info    : Used 8 registers")
	f.Add("make: *** [k.o] Killed")
	f.Fuzz(func(t *testing.T, line string) {
		var want rowSet
		for i, d := range dialects {
			for _, cue := range d.cues {
				if strings.Contains(line, cue) {
					want |= 1 << i
				}
			}
		}
		if got := cuedBy([]byte(line)); got != want {
			t.Errorf("got %b, want %b", got, want)
		}
	})
}
