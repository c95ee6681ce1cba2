package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// A diffText writes a diff for a terminal.
type diffText struct {
	*gate.Diff
	out    *bufio.Writer
	style  Style
	expand bool
	hid    bool // some line was folded or left out
	open   bool // a blank line has been written since the last section began
}

const labelWidth = len("unmeasured") + 2

// Diff writes the verdict, the totals, and then the changes, worst first. Unless expand
// is set, it folds the instances of a template, and shortens lists that fail nothing.
// Gaps and warnings are for [Problems].
func Diff(w io.Writer, d *gate.Diff, style Style, expand bool) error {
	t := diffText{Diff: d, out: bufio.NewWriter(w), style: style, expand: expand}
	word, rest := DiffVerdict(d)
	_, colour := statusWord(d.Verdict)
	fmt.Fprintln(t.out, style.paint(colour, word+":"), rest)
	if d.Disjoint {
		return t.out.Flush()
	}
	if totals := briefTotals(d); len(totals) > 0 {
		fmt.Fprintln(t.out)
		if err := drawTable(t.out, totalColumns(totals), 2); err != nil {
			return err
		}
	}
	for _, m := range d.Moves {
		t.line("moved", "", m.What, moveOf(m))
	}
	byKind := families(d, expand)
	for _, kind := range diff.Kinds() {
		t.kernels(kind, byKind[kind])
	}
	t.tests()
	t.list(len(d.Timings), func(i int) bool { return d.TimingFails(&d.Timings[i]) }, func(i int) {
		c := &d.Timings[i]
		label := map[diff.Kind]string{diff.Regressed: "slower", diff.Improved: "faster"}[c.Kind]
		t.line(label, colourOf(c.Kind, d.TimingFails(c)), c.Head.Name, TimingText(c))
	})
	if t.hid {
		fmt.Fprintln(t.out, "\n--expand lists every change")
	}
	return t.out.Flush()
}

func totalColumns(totals []diff.Total) []column {
	cells := make([][]string, 6)
	for _, t := range totals {
		before, after := Sums(t)
		for i, cell := range []string{before, after, strconv.Itoa(t.Helped), strconv.Itoa(t.Hurt), strconv.Itoa(t.Kernels), t.Metric.String()} {
			cells[i] = append(cells[i], cell)
		}
	}
	var columns []column
	for i, heading := range []string{"BEFORE", "AFTER", "HELPED", "HURT", "KERNELS", "TOTAL"} {
		columns = append(columns, newColumn(heading, cells[i]))
	}
	return columns
}

func colourOf(kind diff.Kind, fails bool) string {
	if fails {
		return red
	}
	return map[diff.Kind]string{diff.Regressed: yellow, diff.Improved: green}[kind]
}

// line writes the label in capitals if it fails the diff.
func (t *diffText) line(label, colour, name, text string) {
	if !t.open {
		t.open = true
		fmt.Fprintln(t.out)
	}
	padding := strings.Repeat(" ", labelWidth-len(label))
	if colour == red {
		label = strings.ToUpper(label)
	}
	fmt.Fprintf(t.out, "%s%s%s  %s\n", t.style.paint(colour, label), padding, t.style.paint(bold, Text(name)), Text(text))
}

func (t *diffText) detail(text string) {
	if text != "" {
		fmt.Fprintf(t.out, "%*s%s\n", labelWidth, "", t.style.paint(faint, Text(text)))
	}
}

// list writes the items that fail, within reason, and the first of the others.
func (t *diffText) list(n int, fails func(i int) bool, item func(i int)) {
	t.open = false
	shown := map[bool]int{}
	for i := range n {
		if failing := fails(i); t.expand || shown[failing] < mostListed || failing && shown[true] < mostRed {
			shown[failing]++
			item(i)
		}
	}
	if more := n - shown[true] - shown[false]; more > 0 {
		t.hid = true
		t.detail(fmt.Sprintf("and %d more", more))
	}
}

func (t *diffText) kernels(kind diff.Kind, all []*family) {
	t.list(len(all), func(i int) bool { return all[i].fails }, func(i int) {
		f, c := all[i], all[i].changes[0]
		name := t.Enums.Short(c.Kernel().Name)
		if len(f.changes) > 1 {
			t.hid = true
			t.line(kindLabel(t.Diff, kind), colourOf(kind, f.fails), f.function, f.summary(t.Diff))
			t.detail(strings.Join(append([]string{"in " + name}, place(c)...), ", "))
			return
		}
		headline, rest := changeParts(t.Diff, c)
		t.line(kindLabel(t.Diff, kind), colourOf(kind, f.fails), name, headline)
		t.detail(strings.Join(append(rest, place(c)...), ", "))
	})
}

func (t *diffText) tests() {
	for _, kind := range diff.TestKinds() {
		all := testsOf(t.Diff, kind)
		t.list(len(all), func(i int) bool { return t.TestFails(&all[i]) }, func(i int) {
			c := &all[i]
			like := map[diff.TestKind]diff.Kind{diff.TestFixed: diff.Improved, diff.TestResumed: diff.Improved, diff.TestAdded: diff.Added}[kind]
			if like == "" {
				like = diff.Regressed
			}
			t.line(string(kind), colourOf(like, t.TestFails(c)), title(c.Test()), fmt.Sprintf("[%s]  %s", c.Tier(), TestChangeText(c)))
		})
	}
}
