package provenance

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Result says whether a build has a fix.
type Result struct {
	Verdict         rule.Status // Pass if it has, Fail if not
	Commit, Subject string      // of the fix, if the clone has it
	Findings        []Finding   // one for each source of the build, and each copy of the fix's repository in it
	Redundant       []Redundant
	Gaps            []metrics.Gap // why the verdict is Unknown
	Warnings        []string
}

// A Finding is the answer for one repository of one source.
type Finding struct {
	How       How
	Source    string // the superproject's commit
	Submodule string // "" for the superproject
	By        string // the commit or patch that brought or undid the fix
	Reason    string
	cure      string
}

// How is the way in which a build has a fix, or lacks it.
type How string

// The ways.
const (
	AsCommit     How = "commit"
	AsCherryPick How = "cherry-pick"
	AsPatch      How = "patch"
	AsContent    How = "content"
	Absent       How = "absent"
	Reverted     How = "reverted"
	Unknown      How = "unknown"
)

func (h How) verdict() rule.Status {
	switch h {
	case Unknown:
		return rule.Unknown
	case Absent, Reverted:
		return rule.Fail
	}
	return rule.Pass
}

// Contains says whether the build that p describes has the commit that name stands
// for in the repository at dir, or else in one of its submodules.
func Contains(p report.Provenance, name, dir string) *Result {
	r := &Result{Verdict: rule.Unknown}
	if gap := r.answer(p, name, dir); gap.Cause != "" {
		r.Gaps = append(r.Gaps, gap)
	}
	return r
}

const recordCure = "store the report with spillstat scan INPUT --source DIR -o FILE.json"

func (r *Result) answer(p report.Provenance, name, dir string) metrics.Gap {
	sources := p.Sources()
	if len(sources) == 0 {
		return metrics.Gap{Cause: "the report does not say what source was built", Cure: recordCure}
	}
	clones, err := clonesIn(dir)
	if err != nil {
		return metrics.Gap{Cause: err.Error()}
	}
	for _, s := range sources {
		if err := validate(s); err != nil {
			return metrics.Gap{Cause: err.Error(), Cure: recordCure}
		}
		r.findRedundant(clones, s)
	}
	for _, c := range clones {
		if id, ok := c.Resolve(name); ok {
			if err := r.search(c, id, sources); err != nil {
				return metrics.Gap{Cause: err.Error()}
			}
			return r.conclude(p.Unsourced)
		}
	}
	return metrics.Gap{
		Cause: fmt.Sprintf("neither %s nor a submodule of it has a commit %q", dir, name),
		Cure:  "fetch it, or give a full clone of its repository as --repo",
	}
}

func (r *Result) search(c clone, id string, sources []report.Source) error {
	f, err := newFix(c, id)
	if err != nil {
		return err
	}
	r.Commit, r.Subject = id, f.Title
	for _, s := range sources {
		findings, err := f.in(s)
		if err != nil {
			return err
		}
		r.Findings = append(r.Findings, findings...)
	}
	r.Warnings = append(r.Warnings, slices.Compact(f.warnings)...)
	return nil
}

// conclude gives a verdict only if it holds for every part of the build.
func (r *Result) conclude(unsourced bool) metrics.Gap {
	for _, f := range r.Findings {
		if f.How == Unknown {
			r.Gaps = append(r.Gaps, metrics.Gap{Cause: f.Reason, Cure: f.cure})
		}
	}
	verdict := r.Findings[0].How.verdict()
	switch {
	case unsourced:
		return metrics.Gap{Cause: "some kernels of the report came with no source", Cure: "give --source in every job"}
	case len(r.Gaps) > 0:
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.How.verdict() != verdict }):
		return metrics.Gap{Cause: "only some parts of the build have the commit"}
	default:
		r.Verdict = verdict
	}
	return metrics.Gap{}
}

// A Redundant is a carried patch whose change a pinned commit has already.
type Redundant struct {
	Patch     string
	Submodule string // "" for the superproject
	Commit    string // that made the change
}

func (r *Result) findRedundant(clones []clone, s report.Source) {
	if len(s.Patches) == 0 {
		return
	}
	for _, c := range clones {
		for _, pin := range c.pinsOf(s) {
			for _, p := range s.Patches {
				var t trace
				if err := t.follow(c.Repo, &change{Patch: p}, pin.Commit, nil); err != nil {
					r.Warnings = append(r.Warnings, fmt.Sprintf("cannot tell whether patch %s is redundant: %v", p.Name, err))
				} else if len(t.carriers) > 0 {
					if found := (Redundant{p.Name, pin.Path, t.carriers[0].Commit}); !slices.Contains(r.Redundant, found) {
						r.Redundant = append(r.Redundant, found)
					}
				}
			}
		}
	}
}
