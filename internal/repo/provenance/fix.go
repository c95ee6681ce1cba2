package provenance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/repo/patch"
	"github.com/spillstat/spillstat/report"
)

// A fix is the commit that is looked for.
type fix struct {
	*change
	clone    clone
	cut      bool // a shallow clone lacks its parent, and so its change
	telling  bool // its lines tell the files before it from those after
	warnings []string
}

const deepen = "run git fetch --unshallow there"

func newFix(c clone, id string) (f *fix, err error) {
	f = &fix{clone: c}
	if f.change, err = show(c.Repo, id); err != nil {
		return nil, err
	}
	if len(f.Parents) == 0 {
		f.cut, err = c.IsCut(id)
		return f, err
	}
	f.telling = len(f.Files) <= mostFiles && f.stateAt(id, nil) == patch.Applied && f.stateAt(f.Parents[0], nil) == patch.Unapplied
	return f, nil
}

func (f *fix) stateAt(commit string, moved map[string]string) patch.State {
	return f.diff.StateIn(func(path string) ([]byte, error) { return f.clone.Blob(commit, cmp.Or(moved[path], path)) })
}

func finding(how How, by, format string, args ...any) Finding {
	return Finding{How: how, By: by, Reason: fmt.Sprintf(format, args...)}
}

func unknown(cure, format string, args ...any) Finding {
	return Finding{How: Unknown, Reason: fmt.Sprintf(format, args...), cure: cure}
}

// in returns at least one finding. The build's commits come first, then its patches,
// then what was not committed.
func (f *fix) in(s report.Source) (findings []Finding, err error) {
	known, err := f.related(f.clone.pinsOf(s))
	if err != nil {
		return nil, err
	}
	for _, pin := range known {
		found, err := f.inHistory(pin)
		if err != nil {
			return nil, err
		}
		found = f.afterEdits(f.afterPatches(found, s.Patches), pin, s.Patches)
		if pin.Absent {
			found = unknown("", "submodule %s was not checked out, so the build did not come from its pin", pin.Path)
		}
		found.Source, found.Submodule = s.Commit, pin.Path
		findings = append(findings, found)
	}
	if len(known) == 0 {
		found := f.afterPatches(unknown("fetch what was built, with its history", "%s lacks the commit that was built", f.clone.Dir), s.Patches)
		for _, pin := range pins(s) { // any may be the fix's repository
			found = f.afterEdits(found, pin, s.Patches)
		}
		found.Source = s.Commit
		findings = append(findings, found)
	}
	return findings, nil
}

// related drops the pins of other projects, which a clone can hold too. In a shallow
// clone, there is no knowing.
func (f *fix) related(known []report.Submodule) (kept []report.Submodule, err error) {
	for _, pin := range known {
		related, err := f.clone.Related(pin.Commit, f.Commit)
		if err == nil && !related {
			related, err = f.clone.IsCut(pin.Commit)
		}
		if err != nil {
			return nil, err
		}
		if related || f.cut {
			kept = append(kept, pin)
		}
	}
	return kept, nil
}

func (f *fix) inHistory(pin report.Submodule) (Finding, error) {
	where := place(pin)
	if pin.Commit == f.Commit {
		return finding(AsCommit, f.Commit, "it is %s", where), nil
	}
	if f.cut {
		return unknown(deepen, "%s is shallow, and lacks the parent of %s", f.clone.Dir, phrase.Commit(f.Commit)), nil
	}
	moved, err := f.movedFiles(pin.Commit)
	if err != nil {
		return Finding{}, err
	}
	t, cut, err := f.traceTo(pin.Commit, moved)
	if err != nil {
		return Finding{}, err
	}
	state := patch.Unclear
	if f.telling {
		state = f.stateAt(pin.Commit, moved)
	}
	switch has := len(t.carriers) > 0; {
	case cut && state != patch.Applied:
		return unknown(deepen, "%s is shallow, and lacks history of %s", f.clone.Dir, where), nil
	case has && state == patch.Unapplied:
		return finding(Reverted, "", "it was in the history of %s, but the lines are as before it again", where), nil
	case has && state == patch.Unclear && !f.leavesLines(t.carriers, pin.Commit, moved):
		return unknown("see whether what replaced them fixes it too", "it is in the history of %s, but a merge or a later edit has left none of its lines in some file", where), nil
	case has && t.carriers[0] == f.change:
		return finding(AsCommit, f.Commit, "it is in the history of %s", where), nil
	case has:
		c := t.carriers[0]
		if c.Edits != f.Edits && state != patch.Applied {
			return unknown("compare the two, and ask about that commit", "%s is a cherry-pick of the commit, but not quite the same change", phrase.Commit(c.Commit)), nil
		}
		return finding(AsCherryPick, c.Commit, "%s makes its change, in the history of %s", phrase.Commit(c.Commit), where), nil
	case state == patch.Applied:
		return finding(AsContent, "", "the files of %s have all its lines", where), nil
	case len(t.reverts) > 0:
		by := t.reverts[len(t.reverts)-1].Commit
		return finding(Reverted, by, "%s reverted it, in the history of %s", phrase.Commit(by), where), nil
	case state == patch.Unclear && t.alike != nil:
		return unknown("compare the two", "%s resembles the commit, but is not the same change", phrase.Commit(t.alike.Commit)), nil
	case state == patch.Unclear && len(f.Parents) > 1:
		return unknown("ask about the commits that it merged", "the merge is not in the history of %s, but what it merged may be", where), nil
	}
	return finding(Absent, "", "neither it nor its change is in the history of %s", where), nil
}

func (f *fix) traceTo(tip string, moved map[string]string) (t trace, cut bool, err error) {
	isAncestor, err := f.clone.IsAncestor(f.Commit, tip)
	if isAncestor {
		t.carriers = []*change{f.change}
	}
	if err == nil {
		cut, err = f.clone.IsCut(tip, f.Commit)
	}
	if err == nil {
		want := *f.change
		want.Files = slices.AppendSeq(slices.Clip(f.Files), maps.Values(moved))
		err = t.follow(f.clone.Repo, &want, tip, f.Parents)
	}
	return t, cut, err
}

func (f *fix) afterPatches(found Finding, patches []report.Patch) Finding {
	undo := f.diff.UndoEdits()
	for _, p := range patches {
		switch has := found.How.verdict() == rule.Pass; {
		case f.cut:
			if has {
				found = unknown(deepen, "%s is shallow, so the commit cannot be compared with the carried patches", f.clone.Dir)
			}
		case same(p, f.Patch):
			if !has {
				found = finding(AsPatch, p.Name, "the build carries it as patch %s", p.Name)
			}
		case p.Edits == undo && undo != f.Edits:
			found = finding(Reverted, p.Name, "patch %s reverts it", p.Name)
		case has && p.Subject == `Revert "`+f.Title+`"`:
			found = unknown("compare the two", "patch %s says that it reverts the commit, but is not its exact reverse", p.Name)
		case !has && (alike(p, f.Patch) || len(f.Parents) > 1 && overlap(p.Files, f.Files)):
			found = unknown("compare the two", "patch %s resembles the commit, but is not the same change", p.Name)
		}
	}
	return found
}

// afterEdits doubts a finding if uncommitted changes may have made or undone the fix.
// Those to the files of a carried patch are taken to be that patch.
func (f *fix) afterEdits(found Finding, pin report.Submodule, patches []report.Patch) Finding {
	const cure = "commit them, or record them with --patches"
	if !pin.Dirty || found.How == Unknown {
		return found
	}
	if len(pin.Changed) == 0 {
		return unknown(cure, "%s had uncommitted changes", place(pin))
	}
	for _, path := range pin.Changed {
		isPatched := slices.ContainsFunc(patches, func(p report.Patch) bool { return slices.Contains(p.Files, path) })
		if (f.cut || slices.Contains(f.Files, path)) && !isPatched {
			return unknown(cure, "the build had uncommitted changes to %s, which may make or undo the commit's", path)
		}
	}
	f.warnings = append(f.warnings, place(pin)+" had uncommitted changes")
	return found
}
