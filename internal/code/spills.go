package code

import (
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// This file gives a cubin's kernels their spill bytes, as the log of ptxas counts them.

// builtIn starts the names of ptxas's own routines, such as division, which its log leaves out.
const builtIn = "__cuda_"

// setSpillBytes adds up the widths of the spill stores, and of the spill loads, of a kernel and its callees.
func setSpillBytes(k *metrics.Kernel, visits []visit) {
	stored, loaded, unlisted, exact := 0, 0, 0, true
	for _, v := range visits {
		if v.function != visits[0].function && strings.HasPrefix(v.name, builtIn) {
			continue
		}
		exact = exact && v.doubt() == ""
		for _, in := range v.Instructions {
			switch {
			case in.Op == isa.Store && in.Cause == traffic.Spill:
				stored += int(in.Width)
			case in.Op == isa.Load && in.Cause == traffic.Spill:
				loaded += int(in.Width)
			case isAccess(in) && in.Cause != traffic.Spill:
				unlisted++
				exact = exact && (v.ListsSpills || in.Op == isa.Load)
			}
		}
	}
	exact = exact && unlisted < sass.MostListed
	if exact || stored > 0 {
		setCount(k, metrics.SpillBytes, stored, exact)
		setCount(k, metrics.SpillLoadBytes, loaded, exact)
	}
}
