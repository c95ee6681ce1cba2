package target

import "math"

// A Block is the most that one block of threads can have.
type Block struct {
	Shared    int // bytes; on NVIDIA, for a kernel that opts in to more than 48 KiB
	Registers int // for each thread
}

// BlockOf returns the limits of a target for a block of so many threads. If those or the size of a
// wave are 0, they set no limit on registers. ok is false for a target that is not modelled.
func BlockOf(name string, waveSize, threads int, cuMode bool) (most Block, ok bool) {
	most.Registers = math.MaxInt
	if sm := SMOf(name); sm != nil {
		most.Shared = sm.SharedPool - sm.Reserved
		if threads > 0 {
			warps := divideUp(divideUp(threads, WarpSize), partitions)
			most.Registers = min(partitionSize/warps/registerStep*registerStep/WarpSize, MostRegistersPerThread)
		}
		return most, true
	}
	u := Usage{Family: FamilyOf(name), WaveSize: waveSize, CUMode: cuMode}
	if u.Family == nil {
		return most, false
	}
	most.Shared = u.MostLDS
	if threads > 0 && waveSize > 0 {
		file, step := u.vectorFile()
		waves := divideUp(divideUp(threads, waveSize), u.SIMDs())
		most.Registers = file / waves / step * step
	}
	return most, true
}
