package remark

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// FuzzRead checks that nothing panics, and that the result does not depend on
// where chunks end. Small chunks also bypass the tokenizer's shortcuts.
func FuzzRead(f *testing.F) {
	for _, sample := range []string{"metrics.log", "logs/save-temps.log", "logs/link.log", "logs/colour.log", "logs/symbolic.log", "logs/failed.log", "nvidia/linked.log"} {
		text := testenv.Sample(f, sample)
		f.Add(text[:min(len(text), 1400)], uint8(40))
	}
	f.Add(decorations["GitLab split"](testenv.Sample(f, "logs/symbolic.log")), uint8(1))
	f.Add(decorations["GitHub"](testenv.Sample(f, "logs/symbolic.log")), uint8(1))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		// A CR ends a chunk only when no LF is in sight, which moves line numbers.
		// The decoration tests cover it.
		text = strings.ReplaceAll(text, "\r", " ")
		want, got := readString(text), read(strings.NewReader(text), "log", 1+int(size), 2)
		if diff := cmp.Diff(describeAll(want, true), describeAll(got, true)) + cmp.Diff(want.Gaps, got.Gaps); diff != "" {
			t.Errorf("(-one chunk +many):\n%s", diff)
		}
	})
}
