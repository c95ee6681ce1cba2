//go:build linux

package whatif

// This file has the trials that change flags.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/metrics"
)

// lowerCaps tries, on an NVIDIA kernel that has no bound and nothing to cure, the next two caps that let more warps run.
func lowerCaps(kind compiledb.Kind, k *metrics.Kernel) (changes []Change) {
	steps := []int{32, 40, 48, 64, 80, 96, 128, 168}
	used, _ := k.Bounds(metrics.VGPRCount)
	at, _ := slices.BinarySearch(steps, used)
	for _, registers := range slices.Backward(steps[max(at-2, 0):at]) {
		c := Change{Flags: []string{fmt.Sprint("-maxrregcount=", registers)}, registers: registers}
		if kind == compiledb.NVCC {
			c.InSource = fmt.Sprintf("declare the kernel with __maxnreg__(%d), which needs CUDA 12.4", registers)
		} else { // clang ignores that attribute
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
