// Package target knows the names of GPU targets, and holds the table of AMD's.
package target

import "strings"

// ReservedSharedMemory is the bytes by which a cubin's shared memory exceeds that in a
// ptxas log, from sm_90.
const ReservedSharedMemory = 1024

// AGPRs says whether a target has accumulator registers, and where.
type AGPRs uint8

// The kinds of accumulator registers.
const (
	NoAGPRs       AGPRs = iota
	SeparateAGPRs       // a file of their own: the kernel's count is the larger of the two
	UnifiedAGPRs        // after the VGPRs, rounded up to 4: the count is the sum
)

// A Family holds what occupancy depends on. From gfx10, the figures are for
// wave32 in WGP mode, which is the default.
type Family struct {
	MaxWaves      int // per SIMD
	VGPRFile      int // registers per lane in one SIMD
	VGPRStep      int // registers are allocated in multiples of this
	LDSPool       int // bytes per compute unit
	MostLDS       int // bytes that one workgroup can have
	LDSStep       int // bytes of LDS are allocated in multiples of this
	Barriers      int // the most workgroups of several waves per compute unit
	AGPRs         AGPRs
	RDNA          bool // has wave32, and no limit from SGPRs
	MostRegisters int  // that one kernel can use, with its AGPRs
	WaveSizes     []int
}

var (
	gcn       = &Family{10, 256, 4, 64 << 10, 64 << 10, 512, 16, NoAGPRs, false, 256, []int{64}}
	cdna1     = &Family{10, 256, 4, 64 << 10, 64 << 10, 512, 16, SeparateAGPRs, false, 256, []int{64}}
	cdna2     = &Family{8, 512, 8, 64 << 10, 64 << 10, 512, 16, UnifiedAGPRs, false, 512, []int{64}}
	cdna4     = &Family{8, 512, 8, 160 << 10, 160 << 10, 1280, 16, UnifiedAGPRs, false, 512, []int{64}}
	rdna1     = &Family{20, 1024, 8, 128 << 10, 64 << 10, 512, 32, NoAGPRs, true, 256, []int{32, 64}}
	rdna2     = &Family{16, 1024, 16, 128 << 10, 64 << 10, 512, 32, NoAGPRs, true, 256, []int{32, 64}}
	rdnaLarge = &Family{16, 1536, 24, 128 << 10, 64 << 10, 512, 32, NoAGPRs, true, 256, []int{32, 64}}
	gfx125    = &Family{16, 1024, 16, 320 << 10, 320 << 10, 2048, 16, NoAGPRs, true, 1024, []int{32}}
	gfx13     = &Family{16, 1536, 24, 128 << 10, 64 << 10, 512, 32, NoAGPRs, true, 256, []int{32, 64}}
)

// Families lists them all.
var Families = []*Family{cdna2, cdna1, gcn, rdnaLarge, rdna2, cdna4, rdna1, gfx125, gfx13}

// A Processor is one row of the table.
type Processor struct {
	Name   string
	Mach   uint8   // the low byte of e_flags in a code object
	Family *Family // nil if its occupancy is not modelled
}

// Processors lists the targets. A test checks each row against LLVM.
var Processors = []Processor{
	{"gfx700", 0x22, nil}, {"gfx701", 0x23, nil}, {"gfx702", 0x24, nil}, {"gfx703", 0x25, nil}, {"gfx704", 0x26, nil}, {"gfx705", 0x3b, nil},
	{"gfx801", 0x28, gcn}, {"gfx802", 0x29, gcn}, {"gfx803", 0x2a, gcn}, {"gfx805", 0x3c, gcn}, {"gfx810", 0x2b, gcn},
	{"gfx900", 0x2c, gcn}, {"gfx902", 0x2d, gcn}, {"gfx904", 0x2e, gcn}, {"gfx906", 0x2f, gcn},
	{"gfx909", 0x31, gcn}, {"gfx90c", 0x32, gcn}, {"gfx9-generic", 0x51, gcn},
	{"gfx908", 0x30, cdna1},
	{"gfx90a", 0x3f, cdna2}, {"gfx940", 0x40, cdna2}, {"gfx941", 0x4b, cdna2}, {"gfx942", 0x4c, cdna2}, {"gfx9-4-generic", 0x5f, cdna2},
	{"gfx950", 0x4f, cdna4},
	{"gfx1010", 0x33, rdna1}, {"gfx1011", 0x34, rdna1}, {"gfx1012", 0x35, rdna1}, {"gfx1013", 0x42, rdna1}, {"gfx10-1-generic", 0x52, rdna1},
	{"gfx1030", 0x36, rdna2}, {"gfx1031", 0x37, rdna2}, {"gfx1032", 0x38, rdna2}, {"gfx1033", 0x39, rdna2},
	{"gfx1034", 0x3e, rdna2}, {"gfx1035", 0x3d, rdna2}, {"gfx1036", 0x45, rdna2}, {"gfx10-3-generic", 0x53, rdna2},
	{"gfx1102", 0x47, rdna2}, {"gfx1103", 0x44, rdna2}, {"gfx11-generic", 0x54, rdna2},
	{"gfx1150", 0x43, rdna2}, {"gfx1152", 0x55, rdna2}, {"gfx1153", 0x58, rdna2}, {"gfx1154", 0x57, rdna2},
	{"gfx1170", 0x5d, rdna2}, {"gfx1171", 0x5e, rdna2}, {"gfx1172", 0x5c, rdna2}, {"gfx11-7-generic", 0x62, rdna2},
	{"gfx1100", 0x41, rdnaLarge}, {"gfx1101", 0x46, rdnaLarge}, {"gfx1151", 0x4a, rdnaLarge},
	{"gfx1200", 0x48, rdnaLarge}, {"gfx1201", 0x4e, rdnaLarge}, {"gfx12-generic", 0x59, rdnaLarge},
	{"gfx1250", 0x49, gfx125}, {"gfx1251", 0x5a, gfx125}, {"gfx12-5-generic", 0x5b, gfx125},
	{"gfx1310", 0x50, gfx13}, {"gfx13-generic", 0x63, gfx13},
}

var families = func() map[string]*Family {
	byName := map[string]*Family{}
	for _, p := range Processors {
		byName[p.Name] = p.Family
	}
	return byName
}()

// FamilyOf returns the family of a target such as gfx90a:xnack-, or nil.
func FamilyOf(target string) *Family {
	processor, _, _ := strings.Cut(target, ":")
	return families[processor]
}

// ByMach returns the name of the processor with the given number, or "".
func ByMach(mach uint8) string {
	for _, p := range Processors {
		if p.Mach == mach {
			return p.Name
		}
	}
	return ""
}
