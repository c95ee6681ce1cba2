package target

import (
	"strconv"
	"strings"
)

// WarpSize is the number of threads in a warp, which is NVIDIA's word for a wave.
const WarpSize = 32

// MostRegistersPerThread is the most that ptxas gives to a kernel.
const MostRegistersPerThread = 255

// TensorColumns is the size of a multiprocessor's tensor memory, where it has any.
const TensorColumns = 512

// A multiprocessor's registers lie in partitions, and a warp takes those of one in steps.
const partitions, partitionSize, registerStep = 4, 16384, 256

// An SM is one of NVIDIA's multiprocessors, as far as occupancy depends on it. The figures and
// the arithmetic are those of CUDA's occupancy calculator, for a kernel that leaves the split of
// shared memory and cache to the driver and uses one barrier.
type SM struct {
	MaxWarps, MaxBlocks int
	SharedPool          int // bytes
	SharedStep          int // a block's shared memory is allocated in multiples of this
	Reserved            int // bytes of shared memory that the driver adds to each block
}

// sms is keyed by the number in a target's name. sm_101 is what CUDA 12 calls sm_110.
var sms = map[int]*SM{
	70:  {64, 32, 96 << 10, 256, 0},
	72:  {64, 32, 96 << 10, 256, 0},
	75:  {32, 16, 64 << 10, 256, 0},
	80:  {64, 32, 164 << 10, 128, ReservedSharedMemory},
	86:  {48, 16, 100 << 10, 128, ReservedSharedMemory},
	87:  {48, 16, 164 << 10, 128, ReservedSharedMemory},
	88:  {48, 16, 100 << 10, 128, ReservedSharedMemory},
	89:  {48, 24, 100 << 10, 128, ReservedSharedMemory},
	90:  {64, 32, 228 << 10, 128, ReservedSharedMemory},
	100: {64, 32, 228 << 10, 128, ReservedSharedMemory},
	101: {48, 24, 228 << 10, 128, ReservedSharedMemory},
	103: {64, 32, 228 << 10, 128, ReservedSharedMemory},
	110: {48, 24, 228 << 10, 128, ReservedSharedMemory},
	120: {48, 24, 100 << 10, 128, ReservedSharedMemory},
	121: {48, 24, 100 << 10, 128, ReservedSharedMemory},
}

// smNumber returns 90 for sm_90a, and 0 for a name that has no such number.
func smNumber(name string) int {
	digits, ok := strings.CutPrefix(name, "sm_")
	if !ok {
		return 0
	}
	number, err := strconv.Atoi(strings.TrimRight(digits, "af"))
	if err != nil {
		return 0
	}
	return number
}

// SMOf returns the multiprocessor of a target such as sm_90a, or nil.
func SMOf(name string) *SM { return sms[smNumber(name)] }

// WithTensorMemory returns the multiprocessor as a kernel sees it whose blocks each take so many columns.
func (s *SM) WithTensorMemory(columns int) *SM {
	if columns == 0 {
		return s
	}
	limited := *s
	limited.MaxBlocks = min(s.MaxBlocks, TensorColumns/columns)
	return &limited
}

// LinkedReserve returns how many of a linked kernel's bytes of shared memory are the driver's.
// From sm_90, a cubin counts them for every kernel that has any. A log of ptxas never does.
func LinkedReserve(name string, shared int) int {
	const hopper = 90
	if smNumber(name) >= hopper && shared >= ReservedSharedMemory {
		return ReservedSharedMemory
	}
	return 0
}

// Warps returns how many warps are resident at once, or 0 if a block cannot launch. shared leaves
// out the reserved bytes. If threads is 0, it takes the size of block that gives the most.
func (s *SM) Warps(registers, shared, threads int) int {
	perWarp := roundUp(max(registers, 1)*WarpSize, registerStep)
	mostWarps := min(s.MaxWarps, partitions*(partitionSize/perWarp))
	mostBlocks := min(s.MaxBlocks, s.SharedPool/roundUp(max(shared+s.Reserved, 1), s.SharedStep))
	resident := func(warpsEach int) int { return warpsEach * min(mostBlocks, mostWarps/warpsEach) }

	switch {
	case threads > MostThreads || registers > MostRegistersPerThread:
		return 0
	case threads > 0:
		return resident(divideUp(threads, WarpSize))
	}
	best := 0
	for warpsEach := MostThreads / WarpSize; warpsEach > 0 && best < min(mostWarps, warpsEach*mostBlocks); warpsEach-- {
		best = max(best, resident(warpsEach))
	}
	return best
}
