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

// withoutFunctions returns a log of the kernels among the blocks, in the same memory.
func (a *assembler) withoutFunctions() *Log {
	log, blocks := &Log{Allocated: map[int]*traffic.Profile{}}, a.blocks
	kept, calleeSpillsSGPRs := 0, false
	for i := range blocks {
		k := &blocks[i]
		if isDeviceFunction(k) {
			if vector, _ := k.Bounds(metrics.VGPRSpill); vector > 0 {
				a.gaps.Add(dialect.Callee, 0, "a device function spills VGPRs, and the log does not say which kernels call it: "+dialect.Excerpt([]byte(k.Name)))
			}
			scalar, _ := k.Bounds(metrics.SGPRSpill)
			calleeSpillsSGPRs = calleeSpillsSGPRs || scalar > 0
			continue
		}
		// Clang prints a function before its callers, and it saves the VGPR that it spills to on their stack.
		if calleeSpillsSGPRs && k.MayUseScratch() {
			own, _ := k.Bounds(metrics.SGPRSpill)
			k.SetRange(metrics.SGPRSpill, own, metrics.Unbounded)
		}
		if pass := a.allocator.passOf(i, k); pass != nil {
			log.Allocated[kept] = pass
		}
		if kept < i {
			blocks[kept] = *k
		}
		kept++
	}
	if kept > 0 {
		log.Forms = append(log.Forms, blocks[:kept:kept])
	}
	return log
}
