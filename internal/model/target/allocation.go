package target

// An AMD kernel's descriptor says how many registers the hardware gives each wave. That can be more
// than the kernel uses: LLVM enforces a limit on waves by asking for so many that no more fit.

// DescriptorStep returns the unit in which a kernel descriptor counts vector registers.
func (f *Family) DescriptorStep(waveSize int) int {
	switch {
	case f == gfx125:
		return 16
	case f.AGPRs == UnifiedAGPRs, f.RDNA && waveSize == 32:
		return 8
	}
	return 4
}

// HasCUMode reports whether a kernel can choose to keep each workgroup on half of a processor.
func (f *Family) HasCUMode() bool { return f.RDNA && f != gfx125 && f != gfx13 }

// IsPadding reports whether LLVM asks for so many registers, rounded up to unit, to enforce some
// limit on waves. It asks for the fewest that rule out one wave more.
func (u *Usage) IsPadding(registers, unit int) bool {
	file, step := u.vectorFile()
	most := func(waves int) int { return file / waves / step * step }
	for waves := u.VectorLimit(u.MostRegisters); waves < u.MaxWaves; waves++ {
		fewest := min(most(waves)-step, most(waves+1)) + 1
		if roundUp(min(fewest, u.MostRegisters), unit) == registers {
			return true
		}
	}
	return false
}
