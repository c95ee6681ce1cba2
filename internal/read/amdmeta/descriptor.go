package amdmeta

import (
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A Descriptor is what the hardware reads when it launches a kernel. The metadata only reports on
// it: a compiler's is more exact, and one that is written by hand is often wrong.
//
// A figure that assembly leaves to an expression is [metrics.Unknown].
type Descriptor struct {
	Registers, SGPRs       int // that are allocated; the first includes AGPRs
	RegisterStep, SGPRStep int // to which those are rounded up
	FirstAGPR              int // where AGPRs follow the VGPRs; otherwise 0
	LDS, Scratch           int
	WaveSize               int // 0 if unknown
	CUMode                 bool
}

// DescriptorSize is the number of bytes that [DecodeDescriptor] takes.
const DescriptorSize = 64

// DecodeDescriptor reads the descriptor of a code object. The layout is that of "Kernel Descriptor"
// in LLVM's AMDGPUUsage.
func DecodeDescriptor(data *[DescriptorSize]byte, family *target.Family) Descriptor {
	const ldsAt, scratchAt, rsrc3At, rsrc1At, propertiesAt = 0, 4, 44, 48, 56
	field := func(at, lowBit, bits int) int {
		return int(uint64(binary.LittleEndian.Uint32(data[at:])) >> lowBit & (1<<bits - 1))
	}
	d := Descriptor{LDS: field(ldsAt, 0, 32), Scratch: field(scratchAt, 0, 32), WaveSize: 64, SGPRs: metrics.Unknown, SGPRStep: 8}
	if !family.RDNA { // later targets give every wave all SGPRs
		d.SGPRs = (field(rsrc1At, 6, 4) + 1) * d.SGPRStep
	} else if field(propertiesAt, 10, 1) == 1 || len(family.WaveSizes) == 1 {
		d.WaveSize = 32
	}
	d.RegisterStep = family.DescriptorStep(d.WaveSize)
	d.Registers = (field(rsrc1At, 0, 6) + 1) * d.RegisterStep
	if family.AGPRs == target.UnifiedAGPRs {
		d.FirstAGPR = (field(rsrc3At, 0, 6) + 1) * agprAlignment
	}
	d.CUMode = family.HasCUMode() && field(rsrc1At, 29, 1) == 0
	return d
}

const agprAlignment = 4

// Correct holds the figures of a kernel, which has its target, to the descriptor. Those that agree
// with it stay, since they are more exact. mayBeCompiled is false if no compiler wrote them so.
func (d *Descriptor) Correct(k *metrics.Kernel, mayBeCompiled bool) {
	if d.WaveSize != 0 {
		k.Launch.WaveSize = uint16(d.WaveSize)
	}
	k.Launch.CUMode = d.CUMode
	replace(k, metrics.LDS, d.LDS)
	replace(k, metrics.Scratch, d.Scratch)
	if d.Registers == metrics.Unknown {
		return
	}

	used, known := k.Get(metrics.VGPRCount)
	fits := known && roundUp(used, d.RegisterStep) == d.Registers
	isPadded := known && mayBeCompiled && !fits && used < d.Registers && d.isPadding(k)
	if !fits && !isPadded {
		replace(k, metrics.VGPRCount, d.Registers)
		mayBeCompiled = false
	}
	d.splitRegisters(k)
	if sgprs, known := k.Get(metrics.SGPR); !known || !mayBeCompiled && roundUp(sgprs, d.SGPRStep) != d.SGPRs {
		replace(k, metrics.SGPR, d.SGPRs)
	}
	if isPadded {
		k.Allocate(d.Registers)
	}
}

func (d *Descriptor) isPadding(k *metrics.Kernel) bool {
	u := target.Usage{Family: target.FamilyOf(k.Target), WaveSize: d.WaveSize}
	return u.Family == nil || u.IsPadding(d.Registers, d.RegisterStep)
}

// splitRegisters decides how many of the kernel's registers are AGPRs.
func (d *Descriptor) splitRegisters(k *metrics.Kernel) {
	count, _ := k.Get(metrics.VGPRCount)
	agprs, hasAGPRs := k.Get(metrics.AGPR)
	if d.FirstAGPR > 0 && (!hasAGPRs || agprs > count || roundUp(count-agprs, agprAlignment) != d.FirstAGPR) {
		agprs = max(count-d.FirstAGPR, 0)
		replace(k, metrics.AGPR, agprs)
	}
	vgprs, _ := k.Get(metrics.VGPR)
	isWhole := max(vgprs, agprs) == count || d.FirstAGPR > 0 && roundUp(vgprs, agprAlignment)+agprs == count
	if !isWhole {
		k.Set(metrics.VGPR, metrics.Unknown)
	}
}

// replace sets a figure, if it is known. An occupancy that was printed for another one goes.
func replace(k *metrics.Kernel, m metrics.Metric, figure int) {
	before, known := k.Get(m)
	if figure == metrics.Unknown || figure == before {
		return
	}
	k.Set(m, figure)
	if known && m != metrics.Scratch {
		k.Set(metrics.Occupancy, metrics.Unknown)
	}
}

// roundUp returns at least one step, as a descriptor does.
func roundUp(n, step int) int { return (max(n, 1) + step - 1) / step * step }
