package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Bulletin is a check or a diff in the terms that GitHub's annotations, SARIF and
// JUnit share.
type Bulletin struct {
	command  string
	notices  []notice // worst first
	gaps     []metrics.Gap
	warnings []string

	// passed lists what is to count as a passing test besides the notices.
	passed func() []notice
}

type level uint8

const (
	levelNote     level = iota
	levelAccepted       // a list or the baseline excuses it
	levelWarning
	levelUnknown
	levelError
)

// A notice is one thing to say about one kernel, test or entry.
type notice struct {
	level level
	rule  string // a key of ruleTexts, or a rule as given
	title string
	text  string

	symbol, variant, target string // of a kernel
	source                  string // file:line
	gone                    bool   // the kernel is only in the base
	card                    *Card  // nil unless it is about a kernel
}

// CheckBulletin returns the findings and the stale entries of a check.
func CheckBulletin(res *gate.Result) *Bulletin {
	b := &Bulletin{command: "check", gaps: res.Gaps, warnings: res.Warnings}
	levels := map[rule.Status]level{rule.Fail: levelError, rule.Unknown: levelUnknown, rule.Ignored: levelAccepted}
	for _, card := range CheckCards(res) {
		for _, f := range card.Findings {
			n := card.notice(f.Rule.String(), FindingStory(res, f))
			n.level = levels[f.Status]
			b.notices = append(b.notices, n)
		}
	}
	for i := 0; i < len(res.Stale) && res.Kernels > 0; i++ {
		u := res.Stale[i]
		n := notice{level: levelWarning, rule: "stale-entry", title: u.Readable(res.Enums), text: "the entry " + u.WhyStale(res.Enums), source: u.Where()}
		if res.FailedOnStale {
			n.level = levelError
		}
		b.notices = append(b.notices, n)
	}
	b.passed = func() (all []notice) {
		for i, status := range res.Statuses {
			if status == rule.Pass {
				k := &res.Build.Kernels[i]
				all = append(all, notice{title: res.Enums.Short(k.Name), symbol: k.Name, variant: k.Variant, target: k.Target})
			}
		}
		return all
	}
	return b.sorted()
}

// DiffBulletin returns the changes of a diff.
func DiffBulletin(d *gate.Diff) *Bulletin {
	b := &Bulletin{command: "diff", gaps: d.Gaps, warnings: d.Warnings, passed: func() []notice { return nil }}
	if d.Disjoint {
		return b
	}
	add := func(n notice, fails, regressed bool) {
		if fails {
			n.level = levelError
		} else if regressed {
			n.level = levelWarning
		}
		b.notices = append(b.notices, n)
	}
	for _, card := range DiffCards(d) {
		c := card.Change
		n := card.notice("kernel", kindLabel(d, c.Kind)+": "+ChangeText(d, c))
		n.gone = c.Head == nil
		if worse := slices.IndexFunc(c.Effects, func(e diff.Effect) bool { return e.Worse }); worse >= 0 {
			n.rule = string(c.Effects[worse].Harm)
		} else if f := d.Broken[c.Head]; f != nil {
			n.rule = f.Rule.String()
		}
		if d.Doubts(c) {
			n.level = levelUnknown
		}
		add(n, d.Fails(c), c.Kind == diff.Regressed)
	}
	for i := range d.Tests {
		c := &d.Tests[i]
		gained := c.Kind == diff.TestFixed || c.Kind == diff.TestResumed || c.Kind == diff.TestAdded
		add(notice{rule: "test", title: title(c.Test()), text: testLabel(c.Kind) + " (" + string(c.Tier()) + "): " + TestChangeText(c)}, d.TestFails(c), !gained)
	}
	for i := range d.Timings {
		c := &d.Timings[i]
		add(notice{rule: "timing", title: c.Head.Name, text: TimingText(c), target: c.Head.Target}, d.TimingFails(c), c.Kind == diff.Regressed)
	}
	return b.sorted()
}

func (c *Card) notice(rule, text string) notice {
	if files := c.files(); files != "" {
		text += "; in " + files
	}
	return notice{
		rule: rule, title: c.Name(), text: text,
		symbol: c.Kernel.Name, variant: c.Kernel.Variant, target: c.target(), source: c.source(), card: c,
	}
}

// lines returns the text of a notice, and after it what to do.
func (n *notice) lines() []string {
	if n.card == nil || n.level < levelWarning {
		return []string{n.text}
	}
	return append([]string{n.text}, n.card.nextSteps()...)
}

func (b *Bulletin) sorted() *Bulletin {
	slices.SortStableFunc(b.notices, func(x, y notice) int { return cmp.Compare(y.level, x.level) })
	return b
}

// heading names the subject of a notice.
func (n *notice) heading() string {
	name := WithVariant(n.title, n.variant)
	if n.target == "" {
		return name
	}
	return name + " on " + n.target
}

// splitSource cuts "file:line". The line is 0 if there is none.
func splitSource(source string) (file string, line int) {
	file = strings.TrimRight(source, "0123456789")
	digits := source[len(file):]
	if file, ok := strings.CutSuffix(file, ":"); ok && len(digits) < 10 {
		for _, digit := range digits {
			line = line*10 + int(digit-'0')
		}
		return file, line
	}
	return source, 0
}
