package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// A Judged is a check or a diff, ready for any format.
type Judged struct {
	*finding.Result
	// Locate turns a compiler's path into one from the repository's root. Nil leaves it as it is.
	Locate func(path string) string
}

func (j *Judged) locate(path string) string {
	if j.Locate == nil {
		return path
	}
	return j.Locate(path)
}

// Command returns "check" or "diff".
func (j *Judged) Command() string {
	if j.Diff != nil {
		return "diff"
	}
	return "check"
}

// CheckBulletin returns a check of which no instructions are read, as a lane reports it.
func CheckBulletin(res *gate.Result) *Judged {
	return &Judged{Result: finding.OfCheck(res, finding.Options{Advised: finding.MostShown})}
}

// Check writes such a check for a log.
func Check(w io.Writer, res *gate.Result, style Style, expand bool) error {
	return CheckBulletin(res).Document(expand).Text(w, style)
}

// Heading returns the document with no blocks.
func (j *Judged) Heading() *Document {
	if j.Diff != nil {
		return newDocument(j.Verdict, diffSummary(j.Diff), j.Gaps, j.Warnings)
	}
	d := newDocument(j.Verdict, checkSummary(j.Check), j.Gaps, j.Warnings)
	d.Counts = otherCounts(j.Check)
	return d
}

// Document tells the findings, worst first, and how to accept the failures. Unless expand is set, it
// folds the instances of a template, and a terminal shortens long lists.
func (j *Judged) Document(expand bool) *Document {
	d := j.Changes(expand)
	d.add(copyable{"To seek a patch that cures a kernel, run its command:", j.TryCommands(expand), nil})
	lines, notes := j.Acceptance(expand)
	d.add(copyable{"To accept a kernel, add its line to " + j.ListPlace + ":", lines, notes})
	return d
}

// Changes is like Document, for a reader who has nothing to accept.
func (j *Judged) Changes(expand bool) *Document {
	d := j.Heading()
	switch {
	case j.Diff == nil:
		d.hint = "--expand lists every finding, and --filter NAME some"
		j.addCheck(d, expand)
	case !j.Diff.Disjoint:
		d.hint = "--expand lists every change"
		j.addDiff(d, expand)
	}
	return d
}

func (j *Judged) addCheck(d *Document, expand bool) {
	j.addAsides(d, expand)
	for i, s := range j.Sections {
		title, label := "{kernel fails|kernels fail}", span{"FAIL", Bad}
		switch s.Rank {
		case gate.InDoubt:
			title, label = "{kernel|kernels} unknown", span{"UNKNOWN", Doubt}
		case gate.Harmless:
			d.add(commentOnly(func() Block {
				return j.section(s, "{kernel|kernels} ignored", expand, func(*finding.Finding) span { return span{} })
			}))
			continue
		}
		l := j.section(s, title, expand, func(*finding.Finding) span { return label })
		l.indent = len(label.text + "  ")
		if i > 0 && !expand { // the unknown must not push the failures out of sight
			l.minor, l.most = true, finding.MostShown/3
		}
		d.add(l)
	}
}

const diffIndent = len("unmeasured  ")

func (j *Judged) addDiff(d *Document, expand bool) {
	label := func(f *finding.Finding) span {
		if f.Level == finding.Accepted {
			return span{text: "accepted"}
		}
		return labelOf(kindLabel(j.Diff, f.Change.Kind), f.Level, f.Change.Kind == diff.Improved)
	}
	var harmless []Block
	for _, s := range j.Sections {
		title := "{kernel|kernels} " + kindLabel(j.Diff, s.Findings[0].Change.Kind)
		if s.Rank.IsForRule() {
			title = newlyBreak
		} else if s.Findings[0].Level == finding.Accepted && s.Findings[0].Change.Kind == diff.Regressed {
			title += " and {is|are} accepted"
		}
		if l := j.section(s, title, expand, label); l.minor {
			harmless = append(harmless, l)
		} else {
			d.add(l)
		}
	}
	j.addAsides(d, expand)
	d.add(harmless...)
	moves := j.Diff.Moves
	d.add(&list{title: "What the builds were made from", count: len(moves), most: len(moves), minor: true, indent: diffIndent, item: func(i int) Item {
		return Item{Label: "moved", Name: moves[i].What, Text: moveOf(moves[i])}
	}})
	if len(j.Findings) == 0 {
		return
	}
	d.add(Grid{Headings: []string{"BEFORE", "AFTER", "HELPED", "HURT", "KERNELS", "TOTAL"}, Rows: mapped(ShownTotals(j.Diff), func(t diff.Total) GridRow {
		before, after := Sums(t)
		return GridRow{Figures: append([]string{before, after}, numbers(t.Helped, t.Hurt, t.Kernels)...), Subject: t.Metric.String()}
	})})
}

// labelOf puts a label in capitals if it fails the diff.
func labelOf(label string, level finding.Level, isGain bool) span {
	switch {
	case level == finding.Error:
		return span{strings.ToUpper(label), Bad}
	case level == finding.Warning:
		return span{label, Doubt}
	case isGain:
		return span{label, Good}
	}
	return span{text: label}
}

// section lists the families of a section: the worst whole, unless they are harmless. The title follows
// the number of kernels.
func (j *Judged) section(s *finding.Section, title string, expand bool, label func(*finding.Finding) span) *list {
	families := s.Families(expand)
	l := &list{
		title: phrase.Count(finding.Kernels(families...), title), count: len(families), most: len(s.Shown(expand)),
		minor: s.Rank == gate.Harmless, kernels: !expand, indent: diffIndent,
	}
	l.item = func(i int) Item {
		word := j.brief
		if s.Rank != gate.Harmless && i < l.most {
			word = j.Whole
		}
		it, label := word(families[i]), label(families[i].Lead())
		it.Label, it.Tone = label.text, label.tone
		return it
	}
	l.more = func(shown int) string {
		return "and " + phrase.Count(finding.Kernels(families[shown:]...), "more kernel")
	}
	return l
}

// asideWords returns the label of an aside, and the title of a list of such, to follow their count.
func asideWords(a finding.Aside) (label, title string) {
	switch {
	case a.Test != nil:
		return string(a.Test.Kind), "{test|tests} " + testLabel(a.Test.Kind)
	case a.Timing != nil:
		return speedWords[a.Timing.Kind], "{timing|timings} " + speedWords[a.Timing.Kind]
	}
	return "stale", "stale {entry|entries}"
}

// addAsides adds a list for each run of asides with one label.
func (j *Judged) addAsides(d *Document, expand bool) {
	for rest := j.Asides; len(rest) > 0; {
		label, title := asideWords(rest[0])
		n := slices.IndexFunc(rest, func(a finding.Aside) bool {
			_, other := asideWords(a)
			return other != title
		})
		if n < 0 {
			n = len(rest)
		}
		run, fails := rest[:n], rest[0].Level == finding.Error
		rest = rest[n:]
		l := &list{title: phrase.Count(n, title), count: n, most: mostListed, minor: !fails && label != string(diff.TestFailing) && label != string(diff.TestNewReason), indent: diffIndent}
		if expand || fails && run[0].Stale != nil {
			l.most = n
		} else if fails {
			l.most = mostRed
		}
		if run[0].Stale != nil {
			l.indent = len("stale  ")
			l.more = func(shown int) string {
				return fmt.Sprintf("and %d more; spillstat ignore lint lists them all", n-shown)
			}
		}
		l.item = func(i int) Item {
			a, words := run[i], j.aside(run[i])
			if a.Stale != nil {
				return Item{Label: label, Name: words.source, Text: words.title + " " + words.text}
			} else if a.Test != nil {
				words.text = j.tierNote("[%s]  ", a.Test) + words.text
			}
			shown := labelOf(label, a.Level, a.IsGain)
			return Item{Label: shown.text, Tone: shown.tone, Name: words.title, Text: words.text}
		}
		d.add(l)
	}
}
