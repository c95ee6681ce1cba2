package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// manyTemplates returns the symbols of 40 instances of each of 50 templates with long names.
func manyTemplates() (symbols []string) {
	for template := range 50 {
		name := fmt.Sprintf("%s%02d", strings.Repeat("attention_", 9), template)
		for instance := range 40 {
			symbols = append(symbols, fmt.Sprintf("_Z%d%sILi%dEEvPf", len(name), name, instance))
		}
	}
	return symbols
}

func TestALargeFailureFitsATerminal(t *testing.T) {
	base, head := spilling(0, manyTemplates()...), spilling(300, manyTemplates()...)
	for i := range head.Kernels {
		head.Kernels[i].Origin = &metrics.Origin{File: strings.Repeat("build/", 30) + "k.so"}
	}
	res, d := gate.Check(head, gate.Policy{}), gate.JudgeDiff(diff.Compare(base, head), gate.Policy{}, nil)
	style := Style{Width: 80}
	for _, text := range []string{
		written(t, func(w io.Writer) error { return Check(w, res, style, false) }),
		written(t, func(w io.Writer) error { return Diff(w, d, style, false) }),
	} {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		if len(lines) > 120 || !strings.HasPrefix(lines[len(lines)-1], "FAIL: 2000 ") || !strings.Contains(text, "and 1600 more kernels") {
			t.Errorf("%d lines:\n%s", len(lines), text)
		}
		for _, line := range lines {
			if runewidth.StringWidth(line) > style.Width && !strings.HasPrefix(line, "  _Z") {
				t.Errorf("too wide: %q", line)
			}
		}
	}
}

func TestABrokenLineStartsNoCommand(t *testing.T) {
	var out strings.Builder
	Problems(&out, []string{strings.Repeat("x", 70) + " ::error::text"}, nil, Style{Width: 80})
	if want := "warning: " + strings.Repeat("x", 70) + "\n         :\\:error::text\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestOnlyTheFailuresThatAreShownAreDecoded(t *testing.T) {
	decoded := func(spills int, origin metrics.Origin) (worst, all int) {
		r := spilling(spills, manyTemplates()...)
		for i := range r.Kernels {
			r.Kernels[i].Origin = &origin
		}
		shown, failing := ToDecode(CheckCards(gate.Check(r, gate.Policy{})))
		return len(shown), len(failing)
	}
	if worst, all := decoded(300, metrics.Origin{HasCode: true}); worst < mostListed || worst > mostListed+mostAnnotations || all != 2000 {
		t.Errorf("a failing binary: %d and %d", worst, all)
	}
	if _, all := decoded(0, metrics.Origin{HasCode: true}); all != 0 {
		t.Errorf("a passing binary: %d", all)
	}
	if _, all := decoded(300, metrics.Origin{}); all != 0 {
		t.Errorf("a failing log: %d", all)
	}
}
