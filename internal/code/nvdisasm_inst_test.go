package code

// These tests compare each NVIDIA instruction with its line in the listing, and with the marks of -plr.

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/dev/sasslist"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

var unlearned = flag.Bool("unlearned", false, "the table did not learn from the library, so count unknown opcodes and do not fail")

func TestRareInstructionsOfNVIDIA(t *testing.T) {
	nvdisasm, ptxas := testenv.CUDA(t, "bin/nvdisasm"), testenv.CUDA(t, "bin/ptxas")
	total := map[string]int{}
	for _, target := range sasslist.RareTargets {
		cubin, err := sasslist.CompileRare(ptxas, target, t.TempDir())
		must(t, err)
		compareInstructions(t, nvdisasm, cubin, target, total, func(*sasslist.Line) {})
	}
	t.Log(total)
}

// compareInstructions checks and visits each instruction of a cubin. It reports one fault for each name.
func compareInstructions(t *testing.T, nvdisasm, cubin, target string, total map[string]int, visit func(*sasslist.Line)) {
	t.Helper()
	set := sass.For(target)
	check := func(l *sasslist.Line) {
		visit(l)
		total["instructions"]++
		in := set.Decode(l.Code[:])
		operands, known := set.Operands(nil, l.Code[:])
		var fault string
		switch {
		case in.Class == isa.Unknown && *unlearned:
			total["unknown opcodes"]++
			total["unknown opcode of "+l.Mnemonic()]++
			return
		case !known && (*unlearned || opaque.MatchString(l.Name)):
			total["unknown operands"]++
			total["unknown operands of "+l.Mnemonic()]++
			fault = instFault(target, in, l)
		case !known:
			fault = "its operands are unknown"
		default:
			fault = cmp.Or(instFault(target, in, l), registerFault(operands, l), constantFault(operands, l), markFault(operands, l, total))
		}
		if key := "faults of " + l.Name; fault != "" {
			total[key]++
			if total[key] == 1 {
				t.Errorf("%s: %v: %s", target, l, fault)
			}
		}
	}
	before := total["instructions"]
	err := sasslist.Each(nvdisasm, cubin, sasslist.LifeRanges, check)
	if err != nil && total["instructions"] == before {
		total["cubins on which -plr fails"]++
		err = sasslist.Each(nvdisasm, cubin, nil, check)
	}
	must(t, err)
}

// opaque matches the instructions whose operands the decoder may not know: those of surfaces,
// gradients and multicast memory, and two that run once for a warp.
var opaque = regexp.MustCompile(`^(SU|TXD|TXQ|UGETNEXTWORKID|UMEMSETS|LDGMC)`)

// bulk matches the instructions that take blocks of uniform registers, and have no width or offset.
var bulk = regexp.MustCompile(`^(UT|UBLK)`)

// listedKinds defines the classes and spaces by the names in the listing. The first match holds.
var listedKinds = []struct {
	name  *regexp.Regexp
	class isa.Class
	space isa.Space
}{
	{regexp.MustCompile(`^[HIDBQO]GMMA`), isa.AsyncMatrix, isa.NoSpace},
	{regexp.MustCompile(`^([HIDBQO]MMA|UTC\w+MMA)`), isa.Matrix, isa.NoSpace},
	{regexp.MustCompile(`^(D(ADD|MUL|FMA|SETP|MNMX)\b|(F2F|I2F|F2I|FRND)\S*\.F64|MUFU\.\w+64H)`), isa.FP64, isa.NoSpace},
	{regexp.MustCompile(`^MUFU\.RCP\b`), isa.Divide, isa.NoSpace},
	{regexp.MustCompile(`^WARPGROUP\.DEPBAR`), isa.MatrixWait, isa.NoSpace},
	{regexp.MustCompile(`^LD\b`), isa.Read, isa.Generic},
	{regexp.MustCompile(`^LDG(MC)?\b`), isa.Read, isa.Global},
	{regexp.MustCompile(`^LDSM?\b`), isa.Read, isa.Shared},
	{regexp.MustCompile(`^LDL\b`), isa.Read, isa.Scratch},
	{regexp.MustCompile(`^U?LDC`), isa.Read, isa.Constant},
	{regexp.MustCompile(`^(TEX|TLD|TXD|SULD)`), isa.Read, isa.Texture},
	{regexp.MustCompile(`^ST\b`), isa.Write, isa.Generic},
	{regexp.MustCompile(`^STG\b`), isa.Write, isa.Global},
	{regexp.MustCompile(`^STA?S`), isa.Write, isa.Shared},
	{regexp.MustCompile(`^STL\b`), isa.Write, isa.Scratch},
	{regexp.MustCompile(`^SUST`), isa.Write, isa.Texture},
	{regexp.MustCompile(`^ATOM\b`), isa.Atomic, isa.Generic},
	{regexp.MustCompile(`^(ATOMG|REDG?)\b`), isa.Atomic, isa.Global},
	{regexp.MustCompile(`^(ATOMS|REDAS)`), isa.Atomic, isa.Shared},
	{regexp.MustCompile(`^SU(ATOM|RED)`), isa.Atomic, isa.Texture},
	{regexp.MustCompile(`^(LDGSTS|UTMALDG|UBLKCP\.S\.G)`), isa.AsyncCopy, isa.Global},
	{regexp.MustCompile(`^(UTMASTG|UTMAREDG|UBLKCP|UBLKRED)`), isa.AsyncCopy, isa.Shared},
	{regexp.MustCompile(`^BAR\b`), isa.Barrier, isa.NoSpace},
	{regexp.MustCompile(`^(BRA|BRXU?|JMP|JMXU?|CALL|RET|EXIT)\b`), isa.Control, isa.NoSpace},
}

var (
	listedMove = regexp.MustCompile(`^(U?MOV(\.64)? U?R\d+, U?R\d+|IMAD(\.MOV)?(\.U32)? R\d+, (RZ, RZ, U?R\d+|R\d+, 0x1, RZ))$`)
	// sassWidths gives the bytes that a modifier stands for.
	sassWidths = map[string]uint8{
		"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "S64": 8, "F64": 8, "128": 16, "256": 32, "2": 8, "4": 16,
		"F32x2": 8, "F16x4": 8, "BF16x4": 8, "F32x4": 16, "F16x8": 16, "BF16x8": 16,
	}
	instsByName = map[string]isa.Inst{}
)

// sassInst returns what a name says of an instruction.
func sassInst(name string) isa.Inst {
	want, ok := instsByName[name]
	if ok {
		return want
	}
	want = isa.Inst{Len: sass.Length, Class: isa.Plain}
	for _, kind := range slices.Backward(listedKinds) {
		if kind.name.MatchString(name) {
			want.Class, want.Space = kind.class, kind.space
		}
	}
	if want.Space != isa.NoSpace && want.Space != isa.Texture && !bulk.MatchString(name) && !opaque.MatchString(name) {
		want.Width = 4
		for modifier := range strings.SplitSeq(name, ".") {
			want.Width = cmp.Or(sassWidths[modifier], want.Width)
		}
	}
	instsByName[name] = want
	return want
}

func instFault(target string, in isa.Inst, l *sasslist.Line) string {
	set, want := sass.For(target), sassInst(l.Name)
	want.Opcode, want.Guarded = in.Opcode, l.Guard != ""
	switch text := l.Name + " " + strings.TrimSpace(strings.ReplaceAll(l.Operands, ".reuse", "")); {
	case listedMove.MatchString(text):
		want.Class = isa.Move
	case strings.HasPrefix(text, "DEPBAR.LE SB0, 0x0") && sasslist.Number(target) >= 80:
		want.Class = isa.FullWait
	case want.Class == isa.AsyncMatrix && sass.EndsGroup(l.Code[:]) != strings.Contains(text, "gsb0"):
		return "EndsGroup is wrong"
	case set.DividesDoubles(l.Code[:]) != (l.Name == "MUFU.RCP64H"):
		return "DividesDoubles is wrong"
	}
	if count, ok := set.SetsRegisters(l.Code[:]); ok != (l.Mnemonic() == "USETMAXREG") || ok && !strings.Contains(l.Operands+" ", fmt.Sprintf("%#x ", count)) {
		return fmt.Sprintf("SetsRegisters gives %d, %v", count, ok)
	}
	if in != want || set.Name(in) != l.Mnemonic() {
		return fmt.Sprintf("got %s %+v, want %+v", set.Name(in), in, want)
	}
	return ""
}

// listedFile returns the prefix of an operand's registers, their column of -plr, and the number of the first.
func listedFile(o isa.Operand) (prefix, column string, number int) {
	switch {
	case o.File == isa.Vector:
		return "R", "GPR", int(o.Number)
	case o.File == isa.Scalar:
		return "UR", "UGPR", int(o.Number)
	case o.Number < 8:
		return "P", "PRED", int(o.Number)
	}
	return "UP", "UPRED", int(o.Number) - 8
}

var listedRegister = regexp.MustCompile(`\bU?[RP]\d+\b`)

// registerFault checks that the registers of the listing are among the operands, in their order.
// Up to sm_89 the listing omits the descriptor of an access, and it always omits the predicates of P2R.
func registerFault(operands []isa.Operand, l *sasslist.Line) string {
	text, _, _ := strings.Cut(l.Operands, "`")
	want := listedRegister.FindAllString(text+" "+l.Guard, -1)
	var got []string
	for _, o := range operands {
		prefix, _, number := listedFile(o)
		name := prefix + strconv.Itoa(number)
		omitted := o.File == isa.Scalar && o.Address || o.File == isa.Predicate && strings.Contains(text, "PR")
		if o.File != isa.Immediate && (!omitted || slices.Contains(want, name)) {
			got = append(got, name)
		}
	}
	if strings.Contains(text, "+UR") || strings.Contains(text, "PR") { // the parts of an address come in any order
		got, want = slices.Compact(slices.Sorted(slices.Values(got))), slices.Compact(slices.Sorted(slices.Values(want)))
	}
	if !slices.Equal(got, want) {
		return fmt.Sprintf("got the registers %v", got)
	}
	return ""
}

var (
	listedOffset = regexp.MustCompile(`(-?0x[0-9a-f]+)?\][^\]]*$`)
	// listedConstant matches an instruction with an integer that the decoder must give.
	listedConstant = regexp.MustCompile(`^(?:U?(?:MOV|IADD3?|IMAD|ISETP|LOP3|SEL|SHF|LEA)|VIADD|USETMAXREG|WARPGROUP|SHFL)\b.*? (-?0x[0-9a-f]+)`)
)

// constantFault checks the offset of the last address, and an integer.
func constantFault(operands []isa.Operand, l *sasslist.Line) string {
	if strings.Contains(l.Operands, "]") && !strings.Contains(l.Operands, "gdesc") && !bulk.MatchString(l.Name) && !strings.ContainsAny(l.Operands, "`(") {
		want, _ := strconv.ParseInt(listedOffset.FindStringSubmatch(l.Operands)[1], 0, 64)
		got := int64(-1)
		for _, o := range operands {
			if o.File == isa.Immediate && o.Address {
				got = o.Value
			}
		}
		if got != want {
			return fmt.Sprintf("got the offset %#x", got)
		}
	}
	if m := listedConstant.FindStringSubmatch(l.Name + " " + l.Operands); m != nil {
		want, err := strconv.ParseInt(m[1], 0, 64)
		if err != nil { // it has all 64 bits
			unsigned, _ := strconv.ParseUint(m[1], 0, 64)
			want = int64(unsigned)
		}
		matches := func(o isa.Operand) bool {
			return o.File == isa.Immediate && (o.Value == want || int64(uint32(o.Value)) == want)
		}
		if !slices.ContainsFunc(operands, matches) {
			return "the operands lack " + m[1]
		}
	}
	return ""
}

// unmarked matches the instructions for which the marks of -plr are not those of their operands.
var unmarked = regexp.MustCompile(`^(CALL|RET)`)

// isUnmarked reports whether -plr is known to leave out a register. It never marks the predicates
// of P2R and R2P. From sm_100 it forgets a texture's fourth component, though later code reads it,
// and it has no column for UR79.
func isUnmarked(l *sasslist.Line, register string) bool {
	switch l.Mnemonic() {
	case "P2R", "UP2UR", "R2P":
		return strings.Contains(register, "PRED")
	case "TEX", "TLD", "TLD4":
		return register == "GPR"+strconv.Itoa(sasslist.Number(listedRegister.FindString(l.Operands))+1)
	}
	return register == "UGPR79"
}

// markFault compares the registers that an instruction uses and defines with the marks of -plr.
func markFault(operands []isa.Operand, l *sasslist.Line, total map[string]int) string {
	if l.Marks == nil {
		return ""
	}
	if unmarked.MatchString(l.Name) {
		total["marks not compared"]++
		return ""
	}
	total["marks compared"]++
	got := map[string]byte{}
	for _, o := range operands {
		_, column, first := listedFile(o)
		for number := first; number < first+int(o.Count); number++ {
			name, mark := column+strconv.Itoa(number), byte('v')
			if o.Role == isa.Def {
				mark = '^'
			}
			if got[name] != 0 && got[name] != mark {
				mark = 'x'
			}
			got[name] = mark
		}
	}
	var faults []string
	for column, marks := range l.Marks {
		for number, want := range marks {
			if want == 0 {
				continue
			}
			name := column + strconv.Itoa(number)
			if column == "PRED" && want == 'x' && strings.HasPrefix(l.Name, "LDG") { // it only reads whether to fill with zeros
				want = 'v'
			}
			if got[name] != want && (got[name] != 'x' || !isUnmarked(l, name)) {
				faults = append(faults, fmt.Sprintf("%s is %c, not %c", name, cmp.Or(got[name], '-'), want))
			}
			delete(got, name)
		}
	}
	for name, mark := range got {
		if isUnmarked(l, name) {
			total["registers that -plr leaves out"]++
			continue
		}
		faults = append(faults, fmt.Sprintf("%s is %c, not -", name, mark))
	}
	slices.Sort(faults)
	return strings.Join(faults[:min(len(faults), 4)], "; ")
}
