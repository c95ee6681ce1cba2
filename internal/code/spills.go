package code

import (
	"strings"

	"github.com/spillstat/spillstat/internal/code/sass"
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
		s := v.summary()
		exact = exact && v.doubt() == "" && (v.ListsSpills || s.unlistedStores == 0)
		stored, loaded, unlisted = stored+s.spillStoreBytes, loaded+s.spillLoadBytes, unlisted+s.unlisted
	}
	exact = exact && unlisted < sass.MostListed
	if exact || stored > 0 {
		setCount(k, metrics.SpillBytes, stored, exact)
		setCount(k, metrics.SpillLoadBytes, loaded, exact)
	}
}
