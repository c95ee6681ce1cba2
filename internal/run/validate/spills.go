//go:build linux

package validate

import (
	"cmp"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/report"
)

// spills compares each lane's kernels under the base's rules and lists: a patch cannot excuse itself.
func (v *run) spills() {
	const stage = patchverdict.Spills
	var notes []string
	doubt := ""
	for _, t := range v.trials(func(l *config.Lane) bool { return l.IsStatic() || l.Kind == config.Kernels }) {
		l := t.head.Lane
		if l.CompileOnly { // a case that no longer compiles is only a row
			doubt = cmp.Or(doubt, v.attribute(stage, t, map[string]int{}))
		}
		switch {
		case !l.IsStatic() && len(t.head.Kernels) == 0:
			continue
		case !t.sound():
			doubt = cmp.Or(doubt, "the base is no control in "+trouble(t.base))
			continue
		case t.head.Trouble != lane.None:
			doubt = cmp.Or(doubt, trouble(t.head))
			if l.Kind == config.Spills && t.head.Trouble == lane.Broken {
				v.chargeBroken(stage, t)
			}
		}
		// Each side is built from nothing, so a kernel that is missing was removed.
		res := diff.Options{Missing: 1}.Compare(&report.Report{Kernels: t.base.Kernels}, &report.Report{Kernels: t.head.Kernels})
		if len(t.head.Kernels) > 0 && res.Disjoint { // all are new, and so judged by the rules
			res.Disjoint, res.Gaps = false, nil
		}
		d := gate.JudgeDiff(res, t.base.Policy, v.Triggers)
		for i := range d.Changes {
			c := &d.Changes[i]
			detail := strings.TrimSuffix(demangle.Short(c.Kernel().Name)+" on "+c.Target(), " on ") + ": " + render.ChangeText(d, c)
			if d.Fails(c) {
				v.Find(patchverdict.ShouldFix, stage, "%s", detail)
			} else if c.Kind == diff.Regressed {
				v.Find(patchverdict.Note, stage, "%s", detail)
			}
		}
		if len(d.Gaps) > 0 {
			doubt = cmp.Or(doubt, l.Name+": "+d.Gaps[0].Error())
		}
		_, summary := render.DiffVerdict(d)
		notes = append(notes, l.Name+": "+summary)
	}
	v.Stages[stage].Log = &v.Logs
	switch {
	case v.Charges(stage) > 0:
		v.Set(stage, patchverdict.Fail, "%s", cmp.Or(doubt, strings.Join(notes, "; ")))
	case doubt != "" || notes == nil:
		v.Set(stage, patchverdict.Skip, "%s", cmp.Or(doubt, "no lane gave the kernels of a GPU"))
	default:
		v.Set(stage, patchverdict.Pass, "%s", strings.Join(notes, "; "))
	}
}
