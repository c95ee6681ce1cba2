package listedit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Syncing is what a sync works from.
type Syncing struct {
	Base     *ignorelist.List // nil if there is none
	Upstream *ignorelist.List
	Last     *ignorelist.List   // upstream's entries at the last sync; may be nil
	Interim  []ignorelist.Entry // what upstream has had since the base
	Hidden   bool               // the clone lacks history, so a git merge may have outdated the base unseen
	Prefer   ignorelist.Side
	Now      time.Time
	Evidence *Evidence // may be nil
	Add      *Addition // if not nil, kernels that still fail are added
}

// Sync merges upstream's changes, and returns the base for the next sync.
func (o *Outcome) Sync(s Syncing) (nextBase []ignorelist.Entry, err error) {
	if err := o.takeRules(s.Upstream); err != nil {
		return nil, err
	}
	fork := o.After
	merge := ignorelist.Sync{Upstream: s.Upstream.Entries(), Prefer: s.Prefer}
	// If the last sync took in this very upstream, what differs now is the fork's doing.
	if s.Last != nil && slices.Equal(sortedLines(s.Last), sortedLines(s.Upstream)) {
		merge.Prefer = cmp.Or(merge.Prefer, ignorelist.Fork)
	}
	o.Warnings = append(o.Warnings, gate.ListWarnings(s.Upstream)...)
	if s.Base != nil {
		merge.Base, o.Source = s.Base.Entries(), fmt.Sprintf("upstream is %s, and the base is %s", s.Upstream.Name(), s.Base.Name())
		merge.Base = slices.Concat(merge.Base, passingEntries(s, fork))
	} else {
		o.Warnings = append(o.Warnings, "there is no base, so nothing was removed; give --base, the version of upstream's list that this one started from")
	}
	if fork.IsScript() {
		var lost int
		merge.Base, _ = asSymbols(merge.Base, fork, s.Now)
		merge.Upstream, lost = asSymbols(merge.Upstream, fork, s.Now)
		if lost > 0 {
			o.doubt(phrase.Count(lost, "{entry of upstream has|entries of upstream have} a quoted name or conditions, which a script cannot hold,")+
				" and so cannot be added", "spillstat ignore import makes a list that can")
		}
	}
	synced, err := merge.Into(fork)
	if err != nil {
		return nil, err
	}

	needed := map[string]bool{}
	if s.Evidence != nil && len(synced.Removed) > 0 {
		// Ask the old list about the kernels that the new one leaves exposed.
		exposed := *s.Evidence
		exposed.Report = &report.Report{Kernels: kernelsWith(s.Evidence.check(synced.List), rule.Fail, rule.Unknown)}
		uses := exposed.check(fork).Uses[0]
		merge.Keep = func(i int) bool {
			keep := len(uses[i].Needing) > 0 && !uses[i].Expired
			needed[uses[i].Key()] = keep
			return keep
		}
		if synced, err = merge.Into(fork); err != nil {
			return nil, err
		}
	}
	o.After = synced.List
	o.noteSynced(synced, needed)
	if s.Base == nil && len(synced.Own) > 0 {
		o.Unsure = metrics.Gap{Cause: "with no base, entries that upstream lacks may be the fork's own or may have drifted"}
	}
	// A sync would store its base, and so hide that drift from every later one.
	if s.Hidden && s.Base != nil && !slices.Equal(sortedLines(o.After), sortedLines(s.Upstream)) {
		return nil, metrics.Gap{
			Cause: "the list differs from upstream's, and this clone is too shallow or partial to tell the fork's own changes from what a git merge brought",
			Cure:  "fetch the whole history of both, as with git fetch --unshallow, or give --base",
		}
	}
	if len(synced.Conflicts) > 0 {
		o.Warnings = append(o.Warnings, "entries in conflict are left as they are; settle them with --prefer fork or --prefer upstream")
	}

	if s.Evidence != nil && s.Add != nil {
		err = o.Add(s.Evidence, *s.Add)
	}
	if s.Evidence != nil {
		o.noteFailing(s.Evidence.check(o.After))
	}
	return synced.NextBase, err
}

// takeRules gives a plain list that names no rule those of upstream, whose entries were made for them.
func (o *Outcome) takeRules(upstream *ignorelist.List) error {
	after, err := o.After.WithRulesOf(upstream)
	if err != nil || after == o.After {
		return err
	}
	o.After = after
	o.Warnings = append(o.Warnings, fmt.Sprintf(`the list now names upstream's rule, %s; for the rules of a bare check, change that line to "# spillstat: max default"`, after.Rules()[0]))
	return nil
}

// doubt notes drift that a sync cannot mend.
func (o *Outcome) doubt(cause, cure string) {
	o.Warnings = append(o.Warnings, cause+"; "+cure)
	o.Unsure = metrics.Gap{Cause: "the list cannot follow all of upstream's"}
}

// passingEntries returns the entries that upstream added after the base and has dropped again, and
// that the fork has in just that form. They belong to the base, since the fork took them from upstream.
func passingEntries(s Syncing, fork *ignorelist.List) (passing []ignorelist.Entry) {
	known := map[string]bool{}
	for _, e := range slices.Concat(s.Base.Entries(), s.Upstream.Entries()) {
		known[e.Key()] = true
	}
	forks := sortedLines(fork)
	for _, e := range s.Interim {
		if _, inFork := slices.BinarySearch(forks, e.Key()+Conditions(&e)); inFork && !known[e.Key()] {
			known[e.Key()] = true
			passing = append(passing, e)
		}
	}
	return passing
}

// asSymbols reduces entries to what a script can hold, and counts those that lose by it.
// A bare name excuses more than one with conditions, so only those that the fork has
// already are kept.
func asSymbols(entries []ignorelist.Entry, fork *ignorelist.List, now time.Time) (symbols []ignorelist.Entry, lost int) {
	for _, e := range entries {
		if e.IsForHarms() || (e.Quoted || Conditions(&e) != "") && len(fork.Match(e.Name)) == 0 {
			lost++
		} else if !e.Quoted && !e.Expired(now) {
			symbols = append(symbols, ignorelist.Entry{Name: e.Name, Comment: e.Comment, Notes: e.Notes, Glued: e.Glued})
		}
	}
	return symbols, lost
}

func (o *Outcome) noteSynced(s *ignorelist.Synced, needed map[string]bool) {
	for action, entries := range map[Action][]ignorelist.Entry{Added: s.Added, Removed: s.Removed, Updated: s.Updated} {
		for _, e := range entries {
			o.note(action, e, "by upstream")
		}
	}
	for _, e := range s.Kept {
		if needed[e.Key()] {
			o.note(Kept, e, "upstream dropped it, and this build needs it")
		} else {
			o.note(Kept, e, "upstream dropped it, and the fork has changed it")
		}
	}
	for _, c := range s.Conflicts {
		if c.Fork.Name == "" {
			o.note(Conflict, c.Upstream, "upstream has changed it to this, and the fork has removed it")
		} else {
			o.note(Conflict, c.Fork, "upstream has "+termsOf(&c.Upstream))
		}
	}
	slices.SortStableFunc(o.Changes, func(a, b Change) int { return slices.Index(Actions, a.Action) - slices.Index(Actions, b.Action) })
}

func (o *Outcome) noteFailing(res *gate.Result) {
	seen := map[string]bool{}
	for _, f := range res.Findings {
		if f.Status != rule.Fail || seen[f.Kernel.Name] {
			continue
		}
		seen[f.Kernel.Name] = true
		least, most := f.Bounds()
		if f.Rule.Min {
			least = most
		}
		why := fmt.Sprintf("breaks %s with %d", f.Rule, least)
		if f.Obstacle != nil && f.Obstacle.Kind == gate.Renamed {
			why += "; the entry " + f.Obstacle.Use.Readable(o.Enums) + " probably means it"
		}
		o.note(Failing, ignorelist.Entry{Name: f.Kernel.Name}, why)
	}
	o.Unjudged = res.ByStatus[rule.Unknown]
}
