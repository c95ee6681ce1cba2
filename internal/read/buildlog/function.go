package buildlog

import (
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file handles the blocks that clang 15 to 18 print for device functions. Those
// releases fill in none of their figures, even for a function that spills hundreds of
// registers. Its spills show only as scratch of the kernels that call it.

// isDeviceFunction recognises such a block by its occupancy of 0 and its lack of an LDS line.
func isDeviceFunction(k *metrics.Kernel) bool {
	_, hasLDS := k.Get(metrics.LDS)
	occupancy, _ := k.Get(metrics.Occupancy)
	return !hasLDS && occupancy == 0
}

// withoutFunctions returns a log of the kernels among the blocks, in the same memory. It names the
// device functions that spill or may.
func (a *assembler) withoutFunctions() *Log {
	log, blocks := &Log{Allocated: map[int]*traffic.Profile{}}, a.blocks
	var (
		functions, spilling []string
		suspects            int // how many of the functions precede a kernel with unexplained scratch
		kept                int
	)
	for i := range blocks {
		k := &blocks[i]
		vector, _ := k.Bounds(metrics.VGPRSpill)
		if isDeviceFunction(k) {
			functions = append(functions, k.Name)
			scalar, _ := k.Bounds(metrics.SGPRSpill)
			if vector > 0 {
				a.gaps.Add(dialect.Callee, 0, "a device function spills VGPRs, and the log does not say which kernels call it: "+dialect.Excerpt([]byte(k.Name)))
			} else if scalar > 0 {
				spilling = append(spilling, k.Name)
			}
			continue
		}
		// Clang prints a function before its callers.
		if scratch, _ := k.Get(metrics.Scratch); scratch > 0 && vector == 0 {
			suspects = len(functions)
		}
		if pass := a.allocator.passOf(i, k); pass != nil {
			log.Allocated[kept] = pass
		}
		if kept < i {
			blocks[kept] = *k
		}
		kept++
	}
	if spilling != nil {
		log.Warnings = append(log.Warnings, "device functions spill SGPRs, and no kernel's sgpr_spill includes that: "+dialect.List(spilling))
	}
	if suspects > 0 {
		log.Warnings = append(log.Warnings, "kernels use scratch with no spills of their own, and may call a device function that spills, "+
			"which clang does not count (--max scratch=BYTES limits it): "+dialect.List(functions[:suspects]))
	}
	if kept > 0 {
		log.Forms = append(log.Forms, blocks[:kept:kept])
	}
	return log
}
