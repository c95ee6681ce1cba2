package listedit

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
)

// A Pruning says what to do besides removing entries whose kernels pass.
type Pruning struct {
	Absent, Tighten, FollowRenames bool
}

// Prune removes the entries that the evidence shows are not needed.
func (o *Outcome) Prune(e *Evidence, p Pruning) error {
	if p.FollowRenames {
		if err := o.followRenames(e); err != nil {
			return err
		}
	}
	edit := ignorelist.Edit{Replace: map[int]ignorelist.Entry{}}
	absent, renamed, unseen := 0, 0, 0
	res := e.check(o.After)
	for _, u := range res.Uses[0] {
		switch staleness := u.Staleness(); {
		case u.Glued: // it may hide names that are needed
		case !e.Policy.Sees(u.Entry):
			if len(u.Targets) == 0 {
				unseen++
			}
		case staleness == gate.WithinLimit, staleness == gate.Absent && p.Absent:
			edit.Remove = append(edit.Remove, u.Index)
			o.note(Removed, *u.Entry, u.WhyStale(o.Enums))
		case u.RenamedTo != "":
			renamed++
		case staleness == gate.Absent:
			absent++
		case p.Tighten && u.SawAllTargets():
			if entry, ok := tightened(&u, res.Given); ok {
				edit.Replace[u.Index] = entry
				o.note(Updated, entry, "was "+Conditions(u.Entry))
			}
		}
	}
	if unseen > 0 {
		o.Warnings = append(o.Warnings, phrase.Count(unseen, "{entry names no target and is|entries name no target and are}")+
			" left alone, since other targets may need them; to prune those, give the whole build and no --target")
	}
	if absent > 0 {
		o.Warnings = append(o.Warnings, phrase.Count(absent, "{entry matches|entries match} nothing in this input; if it is the whole build, use --absent"))
	}
	if renamed > 0 {
		o.Warnings = append(o.Warnings, phrase.Count(renamed, "{entry probably means|entries probably mean} a renamed kernel; use --follow-renames"))
	}
	return o.apply(edit)
}

// tightened never loosens a ceiling.
func tightened(u *gate.Use, given []rule.Rule) (entry ignorelist.Entry, changed bool) {
	entry = *u.Entry
	entry.Ceilings = slices.Clone(entry.Ceilings)
	for i, c := range entry.Ceilings {
		tight, ok := tightest(c, u.Needing)
		tight = noStricterThan(rulesOf(u.Needing, given), tight)
		if ok && !tight.Allows(c.Limit) {
			entry.Ceilings[i], changed = tight, true
		}
	}
	return entry, changed
}

func (o *Outcome) followRenames(e *Evidence) error {
	edit := ignorelist.Edit{Replace: map[int]ignorelist.Entry{}}
	for _, u := range e.check(o.After).Uses[0] {
		if u.RenamedTo == "" || !e.Policy.Sees(u.Entry) {
			continue
		}
		entry, named := *u.Entry, o.After.EntryFor(u.RenamedTo)
		entry.Name, entry.Quoted = named.Name, named.Quoted
		// The comment of ignore add starts with the name.
		for _, short := range []func(string) string{o.Enums.Short, demangle.Short} {
			if rest, ok := strings.CutPrefix(u.Comment, short(u.Name)); ok && (rest == "" || rest[0] == ':') {
				entry.Comment = short(u.RenamedTo) + rest
			}
		}
		edit.Replace[u.Index] = entry
		o.note(Renamed, entry, "was "+u.Name)
	}
	return o.apply(edit)
}
