package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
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
	res, d := checked(head), compared(base, head)
	style := Style{Width: 80}
	for _, text := range []string{
		written(t, func(w io.Writer) error { return res.Document(false).Text(w, style) }),
		written(t, func(w io.Writer) error { return d.Changes(false).Text(w, style) }),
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
