package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
)

// CheckMarkdown writes a check as a comment for a pull request.
func CheckMarkdown(w io.Writer, res *gate.Result) error {
	byStatus := map[rule.Status][]*gate.Finding{}
	for i := range res.Findings {
		f := &res.Findings[i]
		byStatus[f.Status] = append(byStatus[f.Status], f)
	}
	return writeComment(w, func(c *comment) {
		word, rest := CheckVerdict(res)
		c.opening(word, strings.Join(append([]string{rest}, otherCounts(res)...), "; "), res.Gaps, res.Warnings)
		findings := func(heading string, status rule.Status, minor bool) {
			all := byStatus[status]
			c.section(fmt.Sprintf("%s (%d)", heading, len(all)), len(all), minor, func(i int) {
				c.item(res.Enums.Short(all[i].Kernel.Name), strings.Join(append([]string{FindingStory(res, all[i])}, details(all[i])...), ", "))
			})
		}
		findings("Failures", rule.Fail, false)
		findings("Unknown", rule.Unknown, res.Verdict == rule.Fail)
		if res.Kernels > 0 {
			c.section(fmt.Sprintf("Stale entries (%d)", len(res.Stale)), len(res.Stale), !res.FailedOnStale, func(i int) {
				u := res.Stale[i]
				c.item(u.Readable(res.Enums), u.WhyStale(res.Enums)+", at "+u.Where())
			})
		}
		findings("Ignored", rule.Ignored, true)
	})
}

// DiffMarkdown writes a diff as a comment for a pull request.
func DiffMarkdown(w io.Writer, d *gate.Diff) error {
	byKind := families(d, false)
	return writeComment(w, func(c *comment) {
		word, rest := DiffVerdict(d)
		c.opening(word, rest, d.Gaps, d.Warnings)
		if d.Disjoint {
			return
		}
		if totals := briefTotals(d); len(totals) > 0 {
			fmt.Fprint(c, "\n| Total | Before | After | Helped | Hurt | Kernels |\n|---|--:|--:|--:|--:|--:|\n")
			for _, t := range totals {
				before, after := Sums(t)
				fmt.Fprintf(c, "| `%s` | %s | %s | %d | %d | %d |\n", t.Metric, before, after, t.Helped, t.Hurt, t.Kernels)
			}
		}
		for _, grave := range []bool{true, false} {
			for _, kind := range diff.Kinds() {
				c.kernels(d, kind, byKind[kind], grave)
			}
			for _, kind := range diff.TestKinds() {
				c.tests(d, testsOf(d, kind), grave)
			}
			if slowerTimings(d) > 0 == grave {
				c.section(fmt.Sprintf("Timings (%d)", len(d.Timings)), len(d.Timings), !grave, func(i int) { c.item(d.Timings[i].Head.Name, TimingText(&d.Timings[i])) })
			}
		}
		c.section("What the builds were made from", len(d.Moves), true, func(i int) { c.item(d.Moves[i].What, moveOf(d.Moves[i])) })
	})
}

// kernels writes the families that are grave, or those that are not.
func (c *comment) kernels(d *gate.Diff, kind diff.Kind, all []*family, grave bool) {
	all = slices.DeleteFunc(slices.Clone(all), func(f *family) bool { return (f.fails || kind == diff.Regressed) != grave })
	kernels := 0
	for _, f := range all {
		for _, change := range f.changes {
			kernels += change.Count
		}
	}
	one := func(change *diff.Change) {
		c.item(d.Enums.Short(change.Kernel().Name), strings.Join(append([]string{ChangeText(d, change)}, place(change)...), ", "))
	}
	c.section(phrase.Count(kernels, "kernel")+" "+kindLabel(d, kind), len(all), !grave, func(i int) {
		f := all[i]
		if len(f.changes) == 1 {
			one(f.changes[0])
			return
		}
		c.folded("<code>"+htmlText(f.function)+"</code>: "+htmlText(f.summary(d)), func() {
			c.list(len(f.changes), !grave, func(j int) { one(f.changes[j]) })
		})
	})
}

func (c *comment) tests(d *gate.Diff, all []diff.TestChange, grave bool) {
	if len(all) == 0 || (all[0].Kind == diff.TestFailing || d.TestFails(&all[0])) != grave {
		return
	}
	c.section(phrase.Count(len(all), "test")+" "+testLabel(all[0].Kind), len(all), !grave, func(i int) {
		c.item(title(all[i].Test()), fmt.Sprintf("%s (%s)", TestChangeText(&all[i]), all[i].Tier()))
	})
}
