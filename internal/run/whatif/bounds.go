//go:build linux

package whatif

// This file chooses the limits on registers that are tried.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/run/whatif/srcedit"
	"github.com/spillstat/spillstat/metrics"
)

// smallestBound leaves a thread all the registers that any target has.
const smallestBound = 128

func (p *planner) used() int {
	used, _ := p.kernel.Bounds(metrics.VGPRCount)
	return used
}

// bound returns the threads for which the kernel is compiled.
func (p *planner) bound() int { return cmp.Or(int(p.kernel.Launch.MaxWorkgroup), target.MostThreads) }

// bounds lifts what holds the kernel's registers: by as little as may do, and by what is enough.
func (p *planner) bounds() (changes []Change) {
	if limit, err := p.source.Registers(); err != nil {
		p.skip("a higher cap on registers", err)
	} else if limit.IsSet && p.kind != compiledb.ClangCUDA { // clang ignores __maxnreg__
		if changes = p.higherCaps(limit); p.kind == compiledb.NVCC { // nvcc refuses a bound beside it
			return changes
		}
	}
	changes = append(changes, p.fewerResidents()...)
	isFree := p.kernel.IsNVIDIA() && p.kernel.Launch.MaxWorkgroup == 0 // then even the largest bound may lift a cap
	for _, need := range []int{p.room.Least, p.room.Enough} {
		threads := target.MostThreads
		for threads > smallestBound && p.room.Allows(threads) < min(need, p.room.Allows(smallestBound)) {
			threads /= 2
		}
		if (threads < p.bound() || isFree) && p.room.Allows(threads) > p.used() {
			changes = append(changes, p.boundOf(threads)...)
		}
	}
	return changes
}

func (p *planner) higherCaps(limit srcedit.Limit) (changes []Change) {
	const step = 8
	most := p.room.Allows(cmp.Or(int(p.kernel.Launch.MaxWorkgroup), smallestBound))
	for _, need := range []int{p.room.Least, p.room.Enough, most} {
		if n := min((need+step-1)/step*step, most); n > p.used() {
			changes = append(changes, Change{InSource: fmt.Sprintf("%s(%d)", limit.Name, n), edits: p.source.SetRegisters(n)})
		}
	}
	return changes
}

// fewerResidents lowers the second argument of the bound, which no launch has to heed.
func (p *planner) fewerResidents() (changes []Change) {
	limit, err := p.source.Residents()
	threads, _ := p.source.Threads() // it fails for the same macro
	switch {
	case p.room.Allows(p.bound()) <= p.used():
		return nil
	case err != nil:
		p.skip("another second argument of the bound", err)
		return nil
	case !limit.IsSet && (!threads.IsSet || !p.kernel.IsNVIDIA()):
		return nil
	}
	for _, need := range []int{p.room.Least, p.room.Enough, p.room.Allows(p.bound())} {
		n := 1
		if p.room.Waves != nil {
			n = max(p.room.Waves(need), 1)
		}
		for p.room.Waves == nil && (n+1)*p.bound() <= 2*target.MostThreads && p.room.Allows((n+1)*p.bound()) >= need {
			n++
		}
		if need == p.room.Allows(p.bound()) {
			n = 1
		}
		if limit.Value > 0 && n >= limit.Value {
			continue
		}
		name := fmt.Sprintf("__launch_bounds__(%s, %d)", threads.Text, n)
		if limit.IsSet && limit.Name != threads.Name {
			name = fmt.Sprintf("%s(%d)", limit.Name, n)
		}
		changes = append(changes, Change{InSource: name, edits: p.source.SetResidents(n)})
	}
	return changes
}

// boundOf returns the trial of a bound, or none if the kernel's own cannot be edited.
func (p *planner) boundOf(threads int) []Change {
	c := Change{InSource: fmt.Sprintf("__launch_bounds__(%d)", threads), threads: threads}
	residents, _ := p.source.Residents()        // it fails for the same macro as Threads
	if p.kernel.IsNVIDIA() || residents.IsSet { // or ptxas may leave registers unused, to fit a second block
		c.InSource = fmt.Sprintf("__launch_bounds__(%d, 1)", threads)
	}
	own, err := p.source.Threads()
	switch {
	case err != nil:
	case own.IsSet:
		c.edits, err = p.source.SetThreads(threads)
	case p.bound() != target.MostThreads && p.kernel.IsNVIDIA():
		err = errors.New("its own is not written on the kernel's declaration")
	default:
		c.edits = p.source.Declare(p.spellBound(threads))
	}
	if err != nil {
		p.skip(fmt.Sprintf("a bound of %d threads", threads), err)
		return nil
	}
	if p.kernel.IsNVIDIA() || residents.IsSet {
		c.edits = append(c.edits, p.source.SetResidents(1)...)
	}
	return []Change{c}
}

// spellBound writes the attribute itself for a file that includes neither HIP's nor CUDA's headers.
func (p *planner) spellBound(threads int) string {
	switch {
	case p.hasMacro && p.kernel.IsNVIDIA():
		return fmt.Sprintf("__launch_bounds__(%d, 1)", threads)
	case p.hasMacro:
		return fmt.Sprintf("__launch_bounds__(%d)", threads)
	case p.kernel.IsNVIDIA():
		return fmt.Sprintf("__attribute__((launch_bounds(%d, 1)))", threads)
	}
	return fmt.Sprintf("__attribute__((amdgpu_flat_work_group_size(1, %d)))", threads)
}

// smallerBounds goes on halving the bound while that gives more registers, here or on a target that the
// best trial leaves uncured.
func (p *planner) smallerBounds(trials []*Trial) (changes []Change) {
	if !p.isShort || p.source == nil || p.kernel.SetsRegisters || trials[0].Outcome == Cures && trials[0].Left == nil {
		return nil
	}
	if limit, _ := p.source.Registers(); limit.IsSet && p.kind == compiledb.NVCC {
		return nil
	}
	for threads := target.MostThreads / 2; threads >= smallestBound && len(changes) < 2; threads /= 2 {
		isTried := slices.ContainsFunc(trials, func(t *Trial) bool { return t.threads > 0 && t.threads <= threads })
		gains := p.room.Allows(threads) > max(p.room.Allows(2*threads), p.used()) && p.room.Allows(threads) >= p.room.Least
		if threads < p.bound() && !isTried && (gains || trials[0].Outcome == Cures) {
			changes = append(changes, p.boundOf(threads)...)
		}
	}
	return changes
}
