package phrase

import "testing"

func TestHint(t *testing.T) {
	choices := []string{"check", "scan", "vgpr", "vgpr_spill", "occupancy", "--ignore", "--min", "--min-kernels"}
	for word, want := range map[string]string{
		"chekc": "check", "SCAN": "scan", "vgpr_spil": "vgpr_spill", "vgpr-spills": "vgpr_spill", "spills": "vgpr_spill",
		"occ": "occupancy", "--ignore-list": "--ignore", "--minkernels": "--min-kernels", "banana": "", "x": "",
	} {
		if want != "" {
			want = "; did you mean " + want + "?"
		}
		if got := Hint(word, choices); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
