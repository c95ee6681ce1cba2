//go:build linux

package whatif

// This file chooses other ways to split a block's registers with setmaxnreg.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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

// splits gives the role that spills more registers, and takes them from those that can best spare them.
func (p *planner) splits() (changes []Change) {
	const what = "another split of setmaxnreg"
	s := split{launched: p.used(), groups: int(p.kernel.Launch.MaxWorkgroup) / warpgroup}
	for _, peak := range p.peaks {
		if peak.Budget > 0 && !slices.Contains(s.budgets, peak.Budget) {
			s.budgets, s.peaks = append(s.budgets, peak.Budget), append(s.peaks, peak.Peak)
		}
	}
	if s.budgets == nil || s.groups < len(s.budgets) {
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
	for !s.isSafe(budgets, 0, s.groups, 0, 0) {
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

// isSafe reports whether new budgets fit in the block's registers. If they did not, a warp would wait for
// ever. The code does not show how many warpgroups take each role, so they must fit for all shares that
// the old budgets allow. It shares some groups among the roles from one on, given the sums so far.
func (s split) isSafe(budgets []int, role, groups, before, after int) bool {
	if role == len(budgets) { // the groups that are left keep what they were launched with
		pool := (s.groups - groups) * s.launched
		return before > pool || after <= pool
	}
	for n := 1; n <= groups; n++ {
		if !s.isSafe(budgets, role+1, groups-n, before+n*s.budgets[role], after+n*budgets[role]) {
			return false
		}
	}
	return true
}
