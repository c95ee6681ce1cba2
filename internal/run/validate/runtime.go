//go:build linux

package validate

import (
	"strings"

	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/lane"
)

// runtime says whether the head builds, and with which runtime.
func (v *run) runtime() {
	const stage = patchverdict.Runtime
	var unbuilt, untried []string
	for _, t := range v.trials(anyLane) {
		if t.head.Lane.Setup != nil && !t.head.IsSetUp {
			untried = append(untried, trouble(t.head))
		}
		if t.head.Trouble != lane.NotSetUp {
			continue
		}
		unbuilt = append(unbuilt, trouble(t.head))
		if t.isNew || t.base.IsSetUp && (t.base.Trouble != lane.NotSetUp || !t.head.IsSetUp) {
			v.Find(patchverdict.Blocker, stage, "the base builds, and the head does not: %s", trouble(t.head))
			v.Stages[stage].Log = &t.head.Log
		}
	}
	var runtimes, strays []string
	for _, tool := range v.tools {
		strays = append(strays, v.Host.Libraries.Strays(backend.Library{Name: tool.Name, Path: tool.Path})...)
		if tool.IsRuntime && tool.Path != "" {
			runtimes, v.Identity = append(runtimes, strings.TrimSpace(tool.Name+" "+tool.Version)), v.tools
		}
	}
	switch {
	case v.Charges(stage) > 0:
		v.Set(stage, patchverdict.Fail, "%s", unbuilt[0])
	case unbuilt != nil:
		v.Set(stage, patchverdict.Skip, "neither side builds on this host: %s", unbuilt[0])
	case untried != nil:
		v.Set(stage, patchverdict.Skip, "the head was not built in %s", untried[0])
	case strays != nil:
		v.Set(stage, patchverdict.Skip, "%s", strays[0])
	case runtimes == nil:
		v.Set(stage, patchverdict.Skip, "the head builds, and this host has no GPU runtime")
	default:
		v.Set(stage, patchverdict.Pass, "the head builds; the host has %s", strings.Join(runtimes, ", "))
	}
}
