package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
)

func validationVerdict(r *patchverdict.Report) string {
	var parts []string
	for _, severity := range []patchverdict.Severity{patchverdict.Blocker, patchverdict.ShouldFix, patchverdict.Note} {
		n := len(slices.DeleteFunc(slices.Clone(r.Findings), func(f patchverdict.Finding) bool { return f.Severity != severity }))
		if n > 0 {
			parts = append(parts, phrase.Count(n, strings.Replace(string(severity), "should-fix", "{thing|things} to fix", 1)))
		}
	}
	text := strings.Join(parts, ", ")
	if parts == nil {
		text = "no finding"
	}
	switch {
	case r.Interrupted != nil:
		text += "; interrupted by " + *r.Interrupted
	case r.ExitCode == 2:
		text += passedAndMissing(r)
	}
	return text
}

// stageWords says, for each stage, what it shows if it passes and what is missing if it does not.
var stageWords = map[string]struct{ passed, missing string }{
	patchverdict.Merge:       {"the merge", "a patch that applies"},
	patchverdict.GPUClaim:    {"", "an idle GPU"},
	patchverdict.Runtime:     {"the build", "a build on a host with a GPU runtime"},
	patchverdict.TestPolicy:  {"", "a run of the base's tests on the patch"},
	patchverdict.Baseline:    {"", "a whole run of the base"},
	patchverdict.Correctness: {"the tests", "a run in which the tests pass"},
	patchverdict.Grid:        {"the extra cases", "a run in which the extra cases pass"},
	patchverdict.Receipt:     {"the launch of kernels", "a kernel seen to launch on a GPU"},
	patchverdict.Spills:      {"the check of spills", "a comparison of spills"},
	patchverdict.Perf:        {"the timings", "a second timing of the slower cases"},
}

// passedAndMissing tells the reader of an inconclusive run how far it got.
func passedAndMissing(r *patchverdict.Report) string {
	var passed, missing []string
	for _, name := range patchverdict.Order {
		s, words := r.Stages[name], stageWords[name]
		if name == patchverdict.Correctness && s.Run != nil {
			words.passed = phrase.Count(s.Stats.Executed, "test")
		}
		if s.Status == patchverdict.Pass && words.passed != "" {
			passed = append(passed, words.passed)
		} else if s.Status != patchverdict.Pass && s.Required {
			missing = append(missing, words.missing)
		}
	}
	if r.Stages[patchverdict.Merge].Status != patchverdict.Pass {
		missing = missing[:1] // nothing else could be tried
	}
	return "; passed: " + cmp.Or(strings.Join(passed, ", "), "nothing") + "; missing: " + cmp.Or(strings.Join(missing, ", "), "a GPU runtime")
}

// Validation tells the stages, the coverage and the findings.
func Validation(r *patchverdict.Report) *Document {
	d := &Document{Word: r.Verdict, Tone: []Tone{Good, Bad, Doubt}[r.ExitCode], Summary: validationVerdict(r)}
	stages, arches := patchverdict.Order, slices.Sorted(maps.Keys(r.Coverage))
	d.add(&list{title: "Stages", count: len(stages), most: len(stages), mixed: true, nameWidth: len(patchverdict.Correctness), indent: len("pass  "), item: func(i int) Item {
		s := r.Stages[stages[i]]
		tone := map[patchverdict.Status]Tone{patchverdict.Pass: Good, patchverdict.Fail: Bad, patchverdict.Skip: Doubt}[s.Status]
		return Item{Label: string(s.Status), Tone: tone, Name: stages[i], Text: brief(s.Note)}
	}})
	d.add(&list{title: "Architectures", count: len(arches), most: len(arches), mixed: true, nameWidth: len(patchverdict.Compiled), indent: len("gfx1100   "), item: func(i int) Item {
		return Item{Label: arches[i], Name: r.Coverage[arches[i]], Text: r.CoverageBasis[arches[i]]}
	}})
	d.add(&list{title: "Findings", count: len(r.Findings), most: mostRed, mixed: true, item: func(i int) Item {
		f := r.Findings[i]
		tone := map[patchverdict.Severity]Tone{patchverdict.Blocker: Bad, patchverdict.ShouldFix: Doubt}[f.Severity]
		return Item{Label: string(f.Severity), Tone: tone, Text: brief(f.Detail)}
	}})
	return d
}
