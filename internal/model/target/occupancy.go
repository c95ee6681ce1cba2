package target

// On AMD, occupancy is the least of three limits: from vector registers, from scalar
// registers and from whole workgroups. They are modelled as LLVM computes them.

// SIMDsPerUnit is how many SIMDs share the waves of a workgroup, unless [Usage.CUMode] halves that.
const SIMDsPerUnit = 4

// MostThreads is the largest workgroup, and the bound of a HIP kernel that states none.
const MostThreads = 1024

// Corrected is the release of LLVM from which occupancy takes SGPRs and LDS in the blocks in
// which the hardware hands them out.
const Corrected = 23

// A Usage is what a kernel takes of an AMD target.
type Usage struct {
	*Family
	Registers, SGPRs, LDS int
	Allocated             int // vector registers, if the kernel's descriptor asks for more than it uses
	WaveSize              int
	CUMode                bool // a workgroup has half of the processor's SIMDs, LDS and barriers
	// From release 20, LLVM takes the best size of workgroup in this range. With no least
	// size, the largest counts, as in earlier releases.
	MinWorkgroup, MaxWorkgroup int
	Corrected                  bool // follow the rules of release [Corrected]
}

// Registers returns how many vector registers a kernel takes with its AGPRs.
func (f *Family) Registers(vgprs, agprs int) int {
	if f.AGPRs == UnifiedAGPRs && agprs > 0 {
		return roundUp(vgprs, 4) + agprs
	}
	return max(vgprs, agprs)
}

// Waves returns the occupancy.
func (u *Usage) Waves() int {
	return min(u.VectorLimit(max(u.Registers, u.Allocated)), u.ScalarLimit(u.SGPRs), u.GroupLimit(u.LDS))
}

// SIMDs returns how many SIMDs share the waves of a workgroup.
func (u *Usage) SIMDs() int { return u.share(SIMDsPerUnit) }

// share returns how much of a processor's resource the workgroups of one unit have.
func (u *Usage) share(whole int) int {
	if u.CUMode {
		return whole / 2
	}
	return whole
}

func (u *Usage) clamp(waves int) int { return max(1, min(waves, u.MaxWaves)) }

// vectorFile returns the vector registers of a SIMD, and the step in which a wave takes them.
func (u *Usage) vectorFile() (file, step int) {
	if u.RDNA && u.WaveSize == 64 {
		return u.VGPRFile / 2, u.VGPRStep / 2
	}
	return u.VGPRFile, u.VGPRStep
}

// VectorLimit returns the waves that fit with so many vector registers.
func (u *Usage) VectorLimit(registers int) int {
	file, step := u.vectorFile()
	return u.clamp(file / roundUp(min(max(registers, 1), file), step))
}

// ScalarLimit returns the waves that fit with so many scalar registers.
func (u *Usage) ScalarLimit(sgprs int) int {
	const file, step, forTraps = 800, 16, 16
	switch {
	case u.RDNA:
		return u.MaxWaves
	case u.Corrected:
		return u.clamp(file / (roundUp(max(sgprs, 1), step) + forTraps))
	case sgprs <= 80:
		return u.MaxWaves
	case sgprs <= 88:
		return u.clamp(9)
	case sgprs <= 100:
		return u.clamp(8)
	}
	return u.clamp(7)
}

// GroupLimit returns the waves that fit in whole workgroups with so many bytes of LDS each.
func (u *Usage) GroupLimit(lds int) int {
	if u.Corrected {
		lds = roundUp(lds, u.LDSStep)
	}
	slots := u.SIMDs() * u.MaxWaves
	resident := func(threads int) (wavesEach, groups int) {
		wavesEach = divideUp(threads, u.WaveSize)
		groups = min(slots/wavesEach, u.share(u.LDSPool)/max(lds, 1))
		if wavesEach > 1 {
			groups = min(groups, u.share(u.Barriers))
		}
		return wavesEach, groups
	}
	large, largeGroups := resident(u.MaxWorkgroup)
	waves := large * largeGroups
	if u.MinWorkgroup != 0 && u.MinWorkgroup < u.MaxWorkgroup {
		small, groups := resident(u.MinWorkgroup)
		if small*groups > waves {
			waves = groups * (small + min((slots-groups*small)/groups, large-small))
		}
	}
	limit := u.clamp(divideUp(waves, u.SIMDs()))
	if u.Corrected && !u.RDNA && limit == 9 {
		return 8 // LLVM pads the SGPRs to rule out a tenth wave, and no block of them gives nine
	}
	return limit
}

// WithAnotherGroup returns the occupancy at which one more of the largest workgroups is
// resident than at the given one.
func (u *Usage) WithAnotherGroup(waves int) int {
	wavesEach := divideUp(u.MaxWorkgroup, u.WaveSize)
	groups := u.SIMDs() * waves / wavesEach
	return divideUp((groups+1)*wavesEach, u.SIMDs())
}

func roundUp(n, step int) int { return divideUp(n, step) * step }

func divideUp(n, divisor int) int { return (n + divisor - 1) / divisor }
