package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// A diffText writes a diff for a terminal.
type diffText struct {
	sheet
	*gate.Diff
}

// Diff writes a diff and its verdict, for a reader who has nothing to accept. Gaps and warnings are for [Problems].
func Diff(w io.Writer, d *gate.Diff, style Style, expand bool) error {
	return errors.Join(writeChanges(w, d, style, expand, false), DiffEnd(w, d, style))
}

// DiffBody writes the changes, worst first, the totals, and how to accept the failures. Unless expand
// is set, it folds the instances of a template, and shortens long lists.
func DiffBody(w io.Writer, d *gate.Diff, style Style, expand bool) error {
	return writeChanges(w, d, style, expand, true)
}

func writeChanges(w io.Writer, d *gate.Diff, style Style, expand, toAccept bool) error {
	if d.Disjoint {
		return nil
	}
	t := diffText{sheet{out: bufio.NewWriter(w), style: style, indent: len("unmeasured  "), expand: expand}, d}
	sections := sectionsOf(DiffCards(d), expand)
	for _, s := range sections {
		if s.isGrave() {
			t.cards(s, t.label)
		}
	}
	t.tests()
	t.list(len(d.Timings), func(i int) bool { return d.TimingFails(&d.Timings[i]) }, func(i int) {
		c := &d.Timings[i]
		label := map[diff.Kind]string{diff.Regressed: "slower", diff.Improved: "faster"}[c.Kind]
		t.item(labelOf(label, c.Kind, d.TimingFails(c)), c.Head.Name, TimingText(c))
	})
	for _, s := range sections {
		if !s.isGrave() {
			t.kernels(s)
		}
	}
	for _, m := range d.Moves {
		t.item(span{text: "moved"}, m.What, moveOf(m))
	}
	t.gap()
	if totals := briefTotals(d); len(totals) > 0 {
		if err := drawTable(t.out, totalColumns(totals), 2); err != nil {
			return err
		}
		fmt.Fprintln(t.out)
	}
	if toAccept {
		t.acceptance(sections)
	}
	if t.hid {
		fmt.Fprintln(t.out, "--expand lists every change")
	}
	return t.out.Flush()
}

// DiffEnd writes the verdict.
func DiffEnd(w io.Writer, d *gate.Diff, style Style) error {
	out := bufio.NewWriter(w)
	_, rest := DiffVerdict(d)
	style.verdict(out, d.Verdict, rest)
	return out.Flush()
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

// labelOf puts a label in capitals if it fails the diff.
func labelOf(label string, like diff.Kind, fails bool) span {
	if fails {
		return span{strings.ToUpper(label), red}
	}
	return span{label, map[diff.Kind]string{diff.Regressed: yellow, diff.Improved: green}[like]}
}

func (t *diffText) label(c *Card) span {
	return labelOf(kindLabel(t.Diff, c.Change.Kind), c.Change.Kind, c.Rank <= gate.FailsAnyway)
}

// item writes a name and some text, on one line if they fit.
func (t *diffText) item(label span, name, text string) {
	label, name, text = t.labelled(label), Text(name), Text(text)
	if t.style.Width > 0 && runewidth.StringWidth(label.text+name+"  "+text) > t.style.Width {
		t.line(label, span{name, bold})
		t.detail("", span{text: text})
		return
	}
	t.open = true
	fmt.Fprintf(t.out, "%s%s  %s\n", t.style.paint(label.colour, label.text), t.style.paint(bold, name), text)
}

// list writes the items that fail, within reason, and the first of the others.
func (t *diffText) list(n int, fails func(i int) bool, item func(i int)) {
	shown := map[bool]int{}
	for i := range n {
		failing := fails(i)
		if t.expand || shown[failing] < mostListed || failing && shown[true] < mostRed {
			shown[failing]++
			item(i)
		}
	}
	t.more(n - shown[true] - shown[false])
}

// more counts what a list leaves out, and ends it.
func (t *diffText) more(n int) {
	if n > 0 {
		t.hid = true
		t.detail("", span{fmt.Sprintf("and %d more", n), faint})
	}
	t.gap()
}

// kernels writes a section of harmless changes briefly.
func (t *diffText) kernels(s *section) {
	shown := s.shown(t.expand)
	for i, name := range t.names(shown) {
		f, c := shown[i], shown[i].lead()
		headline, rest := changeParts(t.Diff, c.Change)
		if len(f.cards) > 1 {
			t.hid = true
			name, headline, rest = f.function, f.summary(), []string{name}
		}
		t.item(t.label(c), name, headline)
		t.detail("", span{strings.TrimSuffix(strings.Join(append(rest, c.Where()), ", "), ", "), faint})
	}
	t.more(kernelsOf(s.families[len(shown):]))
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
			t.item(labelOf(string(kind), like, t.TestFails(c)), title(c.Test()), fmt.Sprintf("[%s]  %s", c.Tier(), TestChangeText(c)))
		})
	}
}
