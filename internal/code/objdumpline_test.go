package code

// This file compares AMD's decoder with single lines of LLVM's listings. It shares nothing with
// the generator of the tables.

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

var listedClasses = []struct {
	pattern *regexp.Regexp
	class   isa.Class
}{
	{regexp.MustCompile(`^v_(mfma|smfmac|wmma|swmmac)`), isa.Matrix},
	{regexp.MustCompile(`^v_\w*f64`), isa.FP64},
	{regexp.MustCompile(`^v_\w*rcp`), isa.Divide},
	{regexp.MustCompile(`^v_(accvgpr|readlane|writelane)`), isa.Park},
	{regexp.MustCompile(`^s_barrier(_wait)?$`), isa.Barrier},
	{regexp.MustCompile(`^s_\w*(branch|call|setpc|set_pc|swappc|swap_pc|add_pc|endpgm|rfe|subvector)`), isa.Control},
	{regexp.MustCompile(`^(v_|s_wait|ds_(nop|swizzle|b?permute|gws|bvh|atomic_async))`), isa.Plain},
	{regexp.MustCompile(`(load|store)_(lds|async|to_lds|from_lds)`), isa.AsyncCopy},
	{regexp.MustCompile(`_load|^ds_read|^image_(sample|gather|bvh)`), isa.Read},
	{regexp.MustCompile(`_store(_|$)|^ds_write`), isa.Write},
	{regexp.MustCompile(`_atomic|^ds_`), isa.Atomic},
	{regexp.MustCompile(``), isa.Plain},
}

var listedSpaces = map[string]isa.Space{
	"flat": isa.Generic, "global": isa.Global, "buffer": isa.Global, "tbuffer": isa.Global, "scratch": isa.Scratch,
	"ds": isa.Shared, "lds": isa.Shared, "image": isa.Texture, "s": isa.Global, "cluster": isa.Global, "tensor": isa.Global,
}

var listedWidths = map[string]uint8{
	"byte": 1, "ubyte": 1, "sbyte": 1, "short": 2, "ushort": 2, "sshort": 2, "x2": 8, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16,
	"dwordx8": 32, "dwordx16": 64, "b8": 1, "u8": 1, "i8": 1, "b16": 2, "u16": 2, "i16": 2, "b64": 8, "u64": 8, "i64": 8, "f64": 8,
	"b96": 12, "b128": 16, "b256": 32, "b512": 64, "format": 0, "block": 0, "image": 0, "param": 0, "direct": 0, "tensor": 0,
}

func listedWidth(name string) uint8 {
	for part := range strings.SplitSeq(name, "_") {
		if width, ok := listedWidths[part]; ok {
			return width
		}
	}
	return 4
}

var listedInsts sync.Map // by name

// listedInst returns what a name alone says.
func listedInst(name string) (in isa.Inst) {
	if known, ok := listedInsts.Load(name); ok {
		return known.(isa.Inst)
	}
	for _, row := range listedClasses {
		if row.pattern.MatchString(name) {
			in.Class = row.class
			break
		}
	}
	if in.Class >= isa.Read && in.Class <= isa.AsyncCopy {
		unit, _, _ := strings.Cut(name, "_")
		in.Space, in.Width = listedSpaces[unit], listedWidth(name)
		in.Paired = unit == "ds" && (strings.Contains(name, "2addr") || strings.Contains(name, "2st64") || strings.Contains(name, "2_") && !strings.Contains(name, "src2"))
		switch {
		case strings.HasPrefix(name, "s_scratch"):
			in.Space = isa.Scratch
		case unit == "s" && in.Class == isa.Read:
			in.Space = isa.Constant
		case in.Class == isa.AsyncCopy && strings.Contains(name, "store"):
			in.Space = isa.Shared
		}
	}
	listedInsts.Store(name, in)
	return in
}

// disagreement says how the decoder differs from the listing of one instruction, if it does.
func disagreement(set *amdgpu.Generation, code []byte, text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t,|()", c) })
	name := words[0]
	for _, suffix := range []string{"_dpp", "_sdwa", "_e32", "_e64"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if i := slices.Index(words, "::"); i >= 0 {
		name += " :: " + words[i+1]
	}
	got, want, byText := set.Decode(code), listedInst(name), amdgpu.Classify(text)
	switch {
	case slices.Contains(words, "lds"):
		want.Class = isa.AsyncCopy
	case byText.Class == isa.Move, byText.Class == isa.FullWait: // it goes by the operands' text, and Decode by their bits
		want.Class = byText.Class
	}
	want.Opcode, want.Len = got.Opcode, uint8(len(code))
	byText.Opcode, byText.Len = got.Opcode, got.Len
	if got != want || byText != want || set.Name(got) != name {
		return fmt.Sprintf("%s is %+v, and by its text %+v; want %+v", set.Name(got), got, byText, want)
	}
	operands, known := set.Operands(nil, code)
	if known && !sameOperands(operands, name, words[1:]) {
		return fmt.Sprintf("the operands are %+v", operands)
	}
	return ""
}

var (
	listedFiles    = map[byte]isa.File{'v': isa.Vector, 'a': isa.Accumulator, 's': isa.Scalar}
	listedSpecials = map[string][2]int{
		"vcc": {amdgpu.VCC, 2}, "vcc_lo": {amdgpu.VCC, 1}, "vcc_hi": {amdgpu.VCC + 1, 1}, "m0": {amdgpu.M0, 1},
		"exec": {amdgpu.Exec, 2}, "exec_lo": {amdgpu.Exec, 1}, "exec_hi": {amdgpu.Exec + 1, 1},
	}
)

// listedRegisters reads a word such as -v[4:5] or v1.h.
func listedRegisters(word string) (o isa.Operand, ok bool) {
	word, _, _ = strings.Cut(strings.TrimLeft(word, "-["), ".")
	if special, ok := listedSpecials[word]; ok {
		return isa.Operand{File: isa.Special, Number: uint16(special[0]), Count: uint8(special[1])}, true
	}
	if word == "" || listedFiles[word[0]] == 0 {
		return o, false
	}
	low, high, isRange := strings.Cut(strings.Trim(word[1:], "[]"), ":")
	first, err := strconv.Atoi(low)
	last := first
	if isRange {
		last, _ = strconv.Atoi(high)
	}
	return isa.Operand{File: listedFiles[word[0]], Number: uint16(first), Count: uint8(last - first + 1)}, err == nil
}

// sameOperands checks the registers in their order, the literals, and an access's offsets.
func sameOperands(operands []isa.Operand, name string, words []string) bool {
	isPacked := strings.HasPrefix(name, "v_pk_")
	rest := slices.Clone(operands)
	if strings.Contains(name, "buffer_atomic") || strings.HasPrefix(name, "s_atomic") || strings.HasPrefix(name, "image_atomic") { // the data that it returns
		rest = slices.DeleteFunc(rest, func(o isa.Operand) bool { return o.Role == isa.Def })
	}
	isAccess := slices.ContainsFunc(operands, func(o isa.Operand) bool { return o.Address })
	for _, word := range words {
		if offset, ok := strings.CutPrefix(word, "offset:"); ok && isAccess {
			word = offset
		} else if !strings.HasPrefix(word, "0x") || len(word) < 8 || strings.HasPrefix(name, "s_atc") || strings.HasPrefix(name, "s_dcache") {
			word = "r" + word
		}
		if value, err := strconv.ParseInt(word, 0, 64); err == nil {
			if !slices.ContainsFunc(operands, func(o isa.Operand) bool { return o.File == isa.Immediate && int32(o.Value) == int32(value) }) {
				return false
			}
		}
		want, ok := listedRegisters(strings.TrimPrefix(word, "r"))
		if !ok || word == "ra16" && strings.HasPrefix(name, "image_") { // a modifier
			continue
		}
		i := slices.IndexFunc(rest, func(o isa.Operand) bool {
			return o.File != isa.Immediate && (o.File != isa.Special || want.File == isa.Special && o.Number-want.Number < uint16(want.Count))
		})
		if i < 0 || rest[i].File != want.File {
			return false
		}
		isPicked := isPacked && rest[i].Count == 1 && rest[i].Number-want.Number < uint16(want.Count)
		if !isPicked && (rest[i].Number != want.Number || rest[i].Count != want.Count) {
			return false
		}
		rest = rest[i+1:]
	}
	return !slices.ContainsFunc(rest, func(o isa.Operand) bool { return o.File != isa.Immediate && o.File != isa.Special })
}

var randomCount = flag.Int("random", 2000, "how many random instructions to try for each target")

// Real libraries use few of the encodings, so this has LLVM disassemble random words. What it can
// assemble again from its own text is an instruction that a compiler could write.
func TestRandomInstructionsOfAMD(t *testing.T) {
	mc := testenv.Program(t, "llvm-mc-22")
	for _, c := range []struct {
		target string
		lanes  int
	}{
		{"gfx803", 64}, {"gfx900", 64}, {"gfx908", 64}, {"gfx90a", 64}, {"gfx950", 64}, {"gfx1010", 64},
		{"gfx1030", 32}, {"gfx1100", 64}, {"gfx1151", 32}, {"gfx1200", 64}, {"gfx1201", 32},
	} {
		t.Run(c.target, func(t *testing.T) {
			t.Parallel()
			features := "-mattr=+wavefrontsize" + strconv.Itoa(c.lanes)
			if strings.HasPrefix(c.target, "gfx12") {
				features += ",+real-true16"
			}
			convert := func(input, mode string) string {
				command := exec.Command(mc, mode, "-triple=amdgcn", "-mcpu="+c.target, features)
				command.Stdin = strings.NewReader(input)
				output, _ := command.Output() // it fails on what is no instruction, and prints the rest
				return string(output[:bytes.LastIndexByte(output, '\n')+1])
			}
			var listing strings.Builder
			for batch := range slices.Chunk(randomCode(), 400) { // a few words crash LLVM, which loses a batch
				for line := range strings.Lines(convert(strings.Join(batch, "\n"), "-disassemble")) {
					if line != "\ts_nop 0\n" && !strings.Contains(line, "/*") {
						listing.WriteString(line)
					}
				}
			}
			set, names, compared := amdgpu.For(c.target).Wave(c.lanes), map[string]bool{}, 0
			for line := range strings.Lines(convert(listing.String(), "-show-encoding")) {
				text, encoding, ok := strings.Cut(strings.TrimSpace(line), "; encoding: [")
				if !ok || strings.Contains(line, "illegal") {
					continue
				}
				var code []byte
				for number := range strings.SplitSeq(strings.TrimSuffix(encoding, "]"), ",") {
					b, err := strconv.ParseUint(number, 0, 8)
					must(t, err)
					code = append(code, byte(b))
				}
				if problem := disagreement(set, code, text); problem != "" {
					t.Errorf("%s: %s", strings.Join(strings.Fields(line), " "), problem)
				}
				names[set.Name(set.Decode(code))] = true
				compared++
			}
			t.Logf("%d instructions with %d names", compared, len(names))
			if len(names) < 100 {
				t.Error("too few were compared")
			}
		})
	}
}

// randomCode returns lines of input for llvm-mc. The operands are often those that lengthen an
// instruction, or zero, as the fields that an instruction does not use must be.
func randomCode() (lines []string) {
	const literal, dpp16, sdwa, dpp8, nop = 255, 250, 249, 233, 0xbf800000
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...uint32) uint32 { return values[random.IntN(len(values))] }
	operand := func() uint32 { return pick(0, 0, 4, 258, 260, 264, literal, dpp16, dpp8, sdwa, random.Uint32N(512)) }
	for range *randomCount {
		first, second := random.Uint32(), operand()|operand()<<9|operand()<<18
		switch random.IntN(4) {
		case 0:
			first = first&^511 | operand()
		case 1:
			first, second = first&(0xffff0000|random.Uint32()&random.Uint32()), second&random.Uint32()
		case 2: // for accesses
			second = random.Uint32() & pick(0xfefefefe, 0xfe8000fe, 0x00fcfefe, 0xfe0000fe, 0x0000fefe) & ^pick(0, 0x7f0000)
			second |= pick(0, 0, 0x7c0000, 0x7d0000, 0x7f0000)
		}
		// Most formats begin with 11, and few scalar and packed ones would come by chance.
		first |= pick(0, 0xc0000000, 0xc0000000)
		if prefix := pick(0, 0, 0, 0, 0, 0, 0, 0, 0x17d, 0x17e, 0x17f, 0x1a7, 0x198, 0x0fc, 0x0fd, 0x0f8); prefix != 0 {
			first = prefix<<23 | first&(1<<23-1)
		}
		if random.IntN(8) == 0 { // an image, with few modifiers
			first = pick(0x3c, 0x3c, 0x34, 0x39)<<26 | random.Uint32()&pick(0x03fc0f3f, 0x03fc0f1d, 0x03dfc067, 0x01fd6f3f)
			second = random.Uint32() & pick(0x000e3f3f, 0x01ce3f3f, 0xc00e3f3f, 0x1c0e3f3f, 0x1e10783f)
		}
		if first&511 == sdwa { // LLVM's disassembler crashes on some other operands of SDWA
			second = 0x06060600 | random.Uint32()&0x808000ff | pick(0, 0x1000, 0x8000)
		}
		lines = append(lines, "")
		for _, w := range []uint32{first, second, 0x0600e400, nop, nop} {
			lines[len(lines)-1] += fmt.Sprintf("%d %d %d %d ", byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
		}
	}
	return lines
}
