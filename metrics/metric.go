package metrics

import (
	"github.com/spillstat/spillstat/internal/model/target"
)

// A Metric is one kind of figure about a kernel.
type Metric uint8

// The metrics, in the order in which reports list them. A new one goes last.
const (
	VGPR Metric = iota
	AGPR
	VGPRCount
	SGPR
	VGPRSpill
	SGPRSpill
	SpillBytes
	Scratch
	LDS
	Occupancy
	DynamicStack
	ScratchOps
	LoopScratchOps
	CodeSize
	SpillLoadBytes
	CannotLaunch
	CalleeSpills
	LoopScratchBytes
	MatrixOps
	FP64Ops
	GenericOps
	NarrowOps
	LoopCopyOps
	Serialized

	numMetrics
)

// Info describes a metric. Rules and renderers work from it alone.
type Info struct {
	Name         string // in rules, JSON and CSV
	Alias        string // another name that rules accept, or empty
	Heading      string // in tables
	Unit         string // follows a figure in a sentence
	Meaning      string
	HeldBy       string // the inputs that hold the metric
	LowerIsWorse bool
	Boolean      bool // 0 is false and 1 is true

	// Harm is what a diff calls a move for the worse, as --fail-on spells it. With none, a move of
	// the metric is only a change.
	Harm    string
	Gravity int    // ranks the metrics that have a Harm; a higher one is graver
	SpillOf string // the vendor whose vector spills the metric measures, or empty
	Decoded bool   // the metric comes from instructions
	Mixed   bool   // and needs all of them decoded, which is done only on demand
	Rare    bool   // a table leaves it out unless some kernel has more than 0
}

const (
	amdInputs               = "AMD binaries and clang's logs"
	amdInputsUnlessSymbolic = amdInputs + "; the log lacks it if the kernel calls a function pointer or an external function"
	decodedInputs           = "binaries and clang's assembly for gfx8 to gfx12 and sm_70 to sm_121"
	allInputs               = "binaries, and the logs of clang and ptxas"
)

// table has all that is particular to a metric, but for its reader. Rules, pairing, diffs,
// every output and the stored report follow from its row.
var table = [numMetrics]Info{
	VGPR: {
		Name: "vgpr", Heading: "VGPR", Unit: "VGPRs",
		Meaning: "vector registers, without AGPRs",
		HeldBy:  amdInputsUnlessSymbolic,
	},
	AGPR: {
		Name: "agpr", Heading: "AGPR", Unit: "AGPRs",
		Meaning: "matrix accumulator registers",
		HeldBy:  amdInputs + " for targets that have AGPRs (gfx908, gfx90a, gfx942, gfx950)",
	},
	VGPRCount: {
		Name: "vgpr_count", Alias: "registers", Heading: "REGS", Unit: "registers",
		Meaning: "vector registers with AGPRs; on NVIDIA, registers per thread",
		HeldBy:  "binaries and ptxas logs, and in clang's logs once --target names the target",
	},
	SGPR: {
		Name: "sgpr", Heading: "SGPR", Unit: "SGPRs",
		Meaning: "scalar registers",
		HeldBy:  amdInputsUnlessSymbolic,
	},
	VGPRSpill: {
		Name: "vgpr_spill", Heading: "V-SPILL", Unit: "spilled VGPRs",
		Meaning: "vector registers spilled by the kernel, not by its callees",
		HeldBy:  amdInputs,
		Harm:    "spills", Gravity: 50, SpillOf: target.AMD,
	},
	SGPRSpill: {
		Name: "sgpr_spill", Heading: "S-SPILL", Unit: "spilled SGPRs",
		Meaning: "scalar registers spilled",
		HeldBy:  amdInputs,
		Harm:    "spills", Gravity: 30,
	},
	SpillBytes: {
		Name: "spill_bytes", Heading: "SPILL-B", Unit: "bytes spilled",
		Meaning: "bytes of spill stores on NVIDIA",
		HeldBy:  "NVIDIA's ptxas -v logs (nvcc -Xptxas -v), and cubins from CUDA 12.6; for others use --max scratch=BYTES, and for AMD vgpr_spill",
		Harm:    "spills", Gravity: 40, SpillOf: target.NVIDIA,
	},
	Scratch: {
		Name: "scratch", Heading: "SCRATCH", Unit: "bytes of scratch",
		Meaning: "bytes per lane for spills, private arrays and callees",
		HeldBy:  allInputs,
		Harm:    "scratch", Gravity: 10,
	},
	LDS: {
		Name: "lds", Heading: "LDS", Unit: "bytes of LDS",
		Meaning: "bytes of shared memory per block: static, or given by Triton",
		HeldBy:  allInputs,
	},
	Occupancy: {
		Name: "occupancy", Heading: "OCC", Unit: "waves per SIMD", LowerIsWorse: true,
		Meaning: "resident waves per SIMD; on NVIDIA, warps per SM",
		HeldBy:  "clang's logs and assembly, and is computed for binaries and ptxas logs of known targets",
		Harm:    "occupancy", Gravity: 60,
	},
	DynamicStack: {
		Name: "dynamic_stack", Heading: "DYN", Unit: "for dynamic stack", Boolean: true,
		Meaning: "1 if the stack size is not known until run time",
		HeldBy:  "AMD binaries, and the logs of clang 18 and later",
		Harm:    "scratch", Gravity: 20,
	},
	ScratchOps: {
		Name: "scratch_ops", Heading: "OPS", Unit: "scratch accesses",
		Meaning: "scratch loads and stores in the kernel and its callees",
		HeldBy:  decodedInputs,
		Decoded: true,
	},
	LoopScratchOps: {
		Name: "loop_scratch_ops", Heading: "IN-LOOP", Unit: "scratch accesses in loops",
		Meaning: "those of scratch_ops that lie in a loop",
		HeldBy:  decodedInputs,
		Harm:    "loop-scratch", Gravity: 70, Decoded: true,
	},
	CodeSize: {
		Name: "code_size", Heading: "CODE", Unit: "bytes of code",
		Meaning: "bytes of the kernel's own instructions",
		HeldBy:  "binaries",
		Decoded: true,
	},
	SpillLoadBytes: {
		Name: "spill_load_bytes", Heading: "LOAD-B", Unit: "bytes of spill loads",
		Meaning: "bytes of spill loads on NVIDIA",
		HeldBy:  "NVIDIA's ptxas -v logs (nvcc -Xptxas -v), and cubins from CUDA 12.6",
		Harm:    "spills", Gravity: 35,
	},
	CannotLaunch: {
		Name: "cannot_launch", Heading: "NO-LAUNCH", Unit: "for a launch that must fail", Boolean: true,
		Meaning: "1 if the kernel needs more than its target gives a block",
		HeldBy:  "any input that names the target, and only for such a kernel",
	},
	CalleeSpills: {
		Name: "callee_spills", Heading: "CALLEE", Unit: "spill stores in callees",
		Meaning: "stores by which an AMD kernel's callees spill or save registers",
		HeldBy:  "AMD's binaries and clang's assembly; on NVIDIA, spill_bytes includes callees",
		Harm:    "spills", Gravity: 45, Decoded: true, Rare: true,
	},
	LoopScratchBytes: {
		Name: "loop_scratch_bytes", Heading: "LOOP-B", Unit: "bytes of scratch traffic in loops",
		Meaning: "bytes that loop_scratch_ops move, by the turns of their loops",
		HeldBy:  "binaries for gfx8 to gfx12 and sm_70 to sm_121",
		Harm:    "loop-scratch", Gravity: 65, Decoded: true, Rare: true,
	},
	MatrixOps: {
		Name: "matrix_ops", Heading: "MATRIX", Unit: "matrix instructions", LowerIsWorse: true,
		Meaning: "matrix instructions in the kernel and its callees",
		HeldBy:  decodedInputs, Decoded: true, Mixed: true, Rare: true,
	},
	FP64Ops: {
		Name: "fp64_ops", Heading: "FP64", Unit: "instructions in double precision",
		Meaning: "arithmetic, comparisons and conversions in double precision",
		HeldBy:  decodedInputs, Decoded: true, Mixed: true, Rare: true,
	},
	GenericOps: {
		Name: "generic_ops", Heading: "GENERIC", Unit: "flat or generic accesses",
		Meaning: "loads, stores and atomics that name no address space",
		HeldBy:  decodedInputs, Decoded: true, Mixed: true, Rare: true,
	},
	NarrowOps: {
		Name: "narrow_ops", Heading: "NARROW", Unit: "narrow accesses",
		Meaning: "loads and stores of global or shared memory that move under 16 bytes",
		HeldBy:  decodedInputs, Decoded: true, Mixed: true, Rare: true,
	},
	LoopCopyOps: {
		Name: "loop_copy_ops", Heading: "COPIES", Unit: "copies in loops",
		Meaning: "moves in loops to and from AGPRs, and spills to lanes or shared memory",
		HeldBy:  decodedInputs, Decoded: true, Mixed: true, Rare: true,
	},
	Serialized: {
		Name: "serialized", Heading: "SERIAL", Unit: "for serialized wgmma", Boolean: true,
		Meaning: "1 if the kernel waits for each wgmma before it starts the next",
		HeldBy:  "cubins, and the logs of ptxas for sm_90a", Decoded: true, Mixed: true, Rare: true,
	},
}

// All returns every metric, in the order in which reports list them.
func All() []Metric {
	all := make([]Metric, numMetrics)
	for i := range all {
		all[i] = Metric(i)
	}
	return all
}

// Lookup returns the metric with the given name or alias.
func Lookup(name string) (Metric, bool) {
	for i := range table {
		if name != "" && (name == table[i].Name || name == table[i].Alias) {
			return Metric(i), true
		}
	}
	return 0, false
}

// Info returns the description of m.
func (m Metric) Info() Info { return table[m] }

// String returns the name of m.
func (m Metric) String() string { return table[m].Name }
