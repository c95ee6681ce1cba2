//go:build linux

package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/metrics"
)

// This file chooses the trials that are made without being asked for.

// usualChanges returns the few changes that can move a kernel's registers with no edit to its logic.
func usualChanges(kind compiledb.Kind, k *metrics.Kernel) (changes []Change) {
	if kind == compiledb.HIP {
		changes = blockBounds(k)
	} else {
		changes = registerCaps(kind, k)
	}
	fewer := Change{InSource: "put #pragma unroll 1 before each of the kernel's loops", rollsUp: true}
	if kind == compiledb.NVCC {
		fewer.Flags = strings.Fields("-Xcicc --Xopt -Xcicc -unroll-count=1") // nvcc documents no flag for this
		return append(changes, fewer)
	}
	// The first leaves a loop with #pragma unroll alone, and the second does not.
	unasked := Change{Flags: []string{"-fno-unroll-loops"}, InSource: "put #pragma unroll 1 before the kernel's loops that have no pragma", rollsUp: true}
	fewer.Flags = strings.Fields("-mllvm -unroll-count=1")
	return append(changes, unasked, fewer)
}

// blockBounds tries smaller blocks on AMD. A block's waves share the registers of a compute unit, so
// each halving of the bound, which is 1024 by default, lets a thread have more.
func blockBounds(k *metrics.Kernel) (changes []Change) {
	bound := cmp.Or(int(k.Launch.MaxWorkgroup), 1024)
	for _, threads := range []int{512, 256, 128, 64} {
		if threads < bound && len(changes) < 3 {
			changes = append(changes, Change{
				Flags: []string{fmt.Sprint("--gpu-max-threads-per-block=", threads)}, threads: threads,
				InSource: fmt.Sprintf("declare the kernel with __launch_bounds__(%d), and launch at most that many threads a block", threads),
			})
		}
	}
	return changes
}

// registerCaps tries on NVIDIA the next two caps that let more warps run. For a kernel that spills,
// it tries the next cap up, and the highest, in place of the second.
func registerCaps(kind compiledb.Kind, k *metrics.Kernel) (changes []Change) {
	steps := []int{32, 40, 48, 64, 80, 96, 128, 168, target.MostRegistersPerThread}
	used, _ := k.Bounds(metrics.VGPRCount)
	at, isStep := slices.BinarySearch(steps, used)
	caps := slices.Clone(steps[max(at-2, 0):at])
	if isStep {
		at++
	}
	if rule.MaySpill(k) && at < len(steps) {
		caps = slices.Compact(append(caps[max(len(caps)-1, 0):], steps[at], target.MostRegistersPerThread))
	}
	for _, registers := range slices.Backward(caps) {
		c := Change{
			Flags: []string{fmt.Sprint("-maxrregcount=", registers)}, registers: registers,
			InSource: fmt.Sprintf("declare the kernel with __maxnreg__(%d), which needs CUDA 12.4; it then fits blocks of up to %d threads", registers, mostThreads(registers)),
		}
		if kind == compiledb.ClangCUDA {
			c.Flags = append([]string{"-Xcuda-ptxas"}, c.Flags...)
		}
		changes = append(changes, c)
	}
	return changes
}

// mostThreads returns the largest block whose threads can each have so many registers. A warp gets
// them in steps of 8, from one of four files of 16384.
func mostThreads(registers int) int {
	warps := 16384 / ((registers + 7) / 8 * 8 * target.WarpSize)
	return min(4*warps*target.WarpSize, 1024)
}

// ParseChange reads the flags of one of the user's trials, quoted as for a shell.
func ParseChange(text string) (Change, error) {
	flags, err := shellquote.Split(text)
	if err != nil || len(flags) == 0 {
		return Change{}, errors.New("must be compiler flags, quoted as for a shell")
	}
	c := Change{Flags: flags}
	var edits []string
	for _, flag := range flags {
		name, value, hasValue := strings.Cut(flag, "=")
		number, _ := strconv.Atoi(value)
		switch macro, isMacro := strings.CutPrefix(name, "-D"); {
		case isMacro && macro != "" && hasValue:
			edits = append(edits, "#define "+macro+" "+value)
		case name == "--gpu-max-threads-per-block":
			c.threads, edits = number, append(edits, "declare the kernel with __launch_bounds__("+value+")")
		case strings.TrimLeft(name, "-") == "maxrregcount" && hasValue:
			c.registers, edits = number, append(edits, "declare the kernel with __maxnreg__("+value+")")
		}
	}
	if len(edits) == len(flags) {
		c.InSource = strings.Join(edits, "; ")
	}
	return c, nil
}
