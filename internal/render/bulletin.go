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
}

var ruleTexts = map[string]string{
	string(diff.MoreInLoops):   "A kernel makes more scratch accesses in its loops.",
	string(diff.NewSpill):      "A kernel spills vector registers, and did not before.",
	string(diff.LostOccupancy): "Fewer waves of a kernel fit on a SIMD, or fewer warps on an SM.",
	string(diff.MoreSpills):    "A kernel spills more registers.",
	string(diff.MoreScratch):   "A kernel needs more scratch memory.",
	"kernel":                   "A kernel was added, removed or changed.",
	"test":                     "A test's result changed.",
	"timing":                   "A case's time moved by more than its noise.",
	"stale-entry":              "An entry of an ignore list is of no use.",
	"missing-evidence":         "Evidence is missing, so the build cannot pass.",
}

// CheckBulletin returns the findings and the stale entries of a check.
func CheckBulletin(res *gate.Result) *Bulletin {
	b := &Bulletin{command: "check", gaps: res.Gaps, warnings: res.Warnings}
	for i := range res.Findings {
		f := &res.Findings[i]
		b.notices = append(b.notices, notice{
			level: map[rule.Status]level{rule.Fail: levelError, rule.Unknown: levelUnknown, rule.Ignored: levelAccepted}[f.Status],
			rule:  f.Rule.String(), title: res.Enums.Short(f.Kernel.Name), text: FindingStory(res, f),
			symbol: f.Kernel.Name, variant: f.Kernel.Variant, target: f.Kernel.Target, source: f.Kernel.Source,
		})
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
	for i := range d.Changes {
		c := &d.Changes[i]
		n := notice{
			rule: "kernel", title: d.Enums.Short(c.Kernel().Name), text: kindLabel(d, c.Kind) + ": " + ChangeText(d, c),
			symbol: c.Kernel().Name, variant: c.Kernel().Variant, target: c.Target(), source: sourceOf(c), gone: c.Head == nil,
		}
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
