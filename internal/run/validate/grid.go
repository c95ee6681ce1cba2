//go:build linux

package validate

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/lane"
)

// grid judges the lanes of extra cases. Each must also fail under its control, or it ignores what
// it is given. Passing earns nothing, but a lane that fails or cannot run stands in the way of a PASS.
func (v *run) grid(ctx context.Context) error {
	const stage = patchverdict.Grid
	trials := v.trials(isGrid)
	if trials == nil {
		v.Set(stage, patchverdict.Skip, "no lane has a control")
		return nil
	}
	var deaf, deafened []string
	for _, t := range trials {
		l := t.head.Lane
		if refused, ran := v.control(ctx, &v.head, l); !refused {
			deaf = append(deaf, l.Name)
			if rows, _ := t.base.Counts(); ran && rows.Red() == 0 {
				if refused, _ := v.control(ctx, &v.base, l); refused {
					deafened = append(deafened, l.Name)
				}
			}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, name := range deafened {
		v.Find(patchverdict.ShouldFix, stage, "the lane %s accepts an invalid case that it refused on the base", name)
	}
	v.judgeTests(stage, trials)
	if s := v.Stages[stage]; s.Status != patchverdict.Pass {
		s.Required = true
	} else if deaf != nil {
		v.Set(stage, patchverdict.Skip, "%s not seen to refuse an invalid case: %s", phrase.Count(len(deaf), "{lane was|lanes were}"), strings.Join(deaf, ", "))
	}
	return nil
}

// control runs a lane under its control. One that never reached its command refused nothing.
func (v *run) control(ctx context.Context, s *side, original *config.Lane) (refused, ran bool) {
	l, r := *original, *s.runner
	l.Env, r.Logs = map[string]string{}, filepath.Join(r.Logs, "control")
	maps.Copy(l.Env, original.Env)
	maps.Copy(l.Env, l.Control)
	v.Say(s.name + ", control: " + l.Name)
	res := r.Run(ctx, &l)
	rows, _ := res.Counts()
	ran = res.Trouble == lane.None || res.Trouble == lane.Broken
	return ran && rows.Red() > 0, ran
}
