//go:build linux

package whatif

// This file chooses other ways to split a block's registers with setmaxnreg.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// What setmaxnreg takes, and the threads that must agree on it.
const (
	budgetStep, leastBudget, mostBudget = 8, 24, 256
	warpgroup                           = 128
)

// A split is the budgets of a kernel's roles.
type split struct {
	budgets, peaks   []int // the role that is furthest over its budget first
	launched, groups int   // the registers that each thread starts with, and the warpgroups of a block
}

func splitOf(k *metrics.Kernel, budgets []int) split {
	launched, _ := k.Bounds(metrics.VGPRCount)
	return split{budgets: budgets, launched: launched, groups: int(k.Launch.MaxWorkgroup) / warpgroup}
}

// budgetsIn returns the budgets of each kernel that has some, the smallest first.
func budgetsIn(build *report.Report) map[string][]int {
	var kernels []*metrics.Kernel
	for i := range build.Kernels {
		if build.Kernels[i].SetsRegisters {
			kernels = append(kernels, &build.Kernels[i])
		}
	}
	profiles, gaps := input.ProfilesAtOrigins(kernels, traffic.Values)
	build.Gaps = append(build.Gaps, gaps...)
	all := map[string][]int{}
	for k, profile := range profiles {
		for _, peak := range profile.Pressures {
			if peak.Budget > 0 && !slices.Contains(all[k.Name], peak.Budget) {
				all[k.Name] = append(all[k.Name], peak.Budget)
			}
		}
		slices.Sort(all[k.Name])
	}
	return all
}

// splits gives the role that spills more registers, and takes them from those that can best spare them.
func (p *planner) splits() (changes []Change) {
	const what = "another split of setmaxnreg"
	s := splitOf(p.kernel, nil)
	for _, peak := range p.peaks {
		if peak.Budget > 0 && !slices.Contains(s.budgets, peak.Budget) {
			s.budgets, s.peaks = append(s.budgets, peak.Budget), append(s.peaks, peak.Peak)
		}
	}
	if s.budgets == nil || !s.allows(s.budgets) {
		p.skip(what, errors.New("the code does not show the budgets, or the size of a block"))
		return nil
	}
	least := max((s.peaks[0]+budgetStep-1)/budgetStep*budgetStep, s.budgets[0]+budgetStep)
	for wanted := least; wanted <= least+3*budgetStep; wanted += budgetStep {
		budgets := s.giving(wanted)
		if budgets == nil {
			if wanted == least {
				p.skip(what, fmt.Errorf("the other roles cannot spare what a budget of %d takes", wanted))
			}
			break
		}
		var c Change
		var moves []string
		for i, budget := range budgets {
			if budget == s.budgets[i] {
				continue
			}
			edits, err := p.source.SetBudget(s.budgets[i], budget)
			if err != nil {
				p.skip(what, err)
				return changes
			}
			c.edits, moves = append(c.edits, edits...), append(moves, fmt.Sprintf("%d → %d", s.budgets[i], budget))
		}
		c.InSource = "setmaxnreg " + strings.Join(moves, ", ")
		changes = append(changes, c)
	}
	return changes
}

// giving returns the budgets with which the first role has so many registers, or nil if there are none. A role
// stays on its side of what it is launched with, since the instruction says whether it takes or gives.
func (s split) giving(wanted int) []int {
	if wanted > mostBudget || s.budgets[0] <= s.launched && wanted > s.launched {
		return nil
	}
	budgets := slices.Clone(s.budgets)
	budgets[0] = wanted
	for !s.allows(budgets) {
		donor := -1
		for i := 1; i < len(budgets); i++ {
			floor := max(leastBudget, s.peaks[i])
			if s.budgets[i] >= s.launched {
				floor = max(floor, s.launched)
			}
			if budgets[i]-budgetStep >= floor && (donor < 0 || budgets[i]-s.peaks[i] > budgets[donor]-s.peaks[donor]) {
				donor = i
			}
		}
		if donor < 0 {
			return nil
		}
		budgets[donor] -= budgetStep
	}
	return budgets
}

// allows reports whether new budgets for the same roles fit in the block's registers. If they did not, a warp
// would wait for ever. The code does not show how many warpgroups take each role, so they must fit for every
// share that the old budgets allow, and there must be one.
func (s split) allows(budgets []int) bool {
	if len(budgets) != len(s.budgets) {
		return false
	}
	possible, fitting := 0, 0
	var share func(role, groups, before, after int) // among the roles from one on, given the sums so far
	share = func(role, groups, before, after int) {
		for n := 1; role < len(budgets) && n <= groups; n++ {
			share(role+1, groups-n, before+n*s.budgets[role], after+n*budgets[role])
		}
		pool := (s.groups - groups) * s.launched // the groups that are left keep what they were launched with
		if role == len(budgets) && before <= pool {
			possible++
			if after <= pool {
				fitting++
			}
		}
	}
	share(0, s.groups, 0, 0)
	return possible > 0 && fitting == possible
}
