package amdgpu

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// Real libraries use few of the encodings, so this has LLVM disassemble random words. What it can
// assemble again from its own text is an instruction that a compiler could write.
func TestLengthsOfRandomInstructions(t *testing.T) {
	mc := testenv.Program(t, "llvm-mc-22")
	for _, target := range []string{"gfx900", "gfx950", "gfx1010", "gfx1151", "gfx1201"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			convert := func(input string, flags ...string) string {
				command := exec.Command(mc, append(flags, "-triple=amdgcn", "-mcpu="+target)...)
				command.Stdin = strings.NewReader(input)
				output, _ := command.Output() // it fails on what is no instruction, and prints the rest
				return string(output[:bytes.LastIndexByte(output, '\n')+1])
			}
			var listing strings.Builder
			for batch := range slices.Chunk(strings.SplitAfter(randomCode(), "\n"), 400) { // a few words crash LLVM, which loses a batch
				listing.WriteString(convert(strings.Join(batch, ""), "-disassemble"))
			}
			g, formats := For(target), map[format]bool{}
			for line := range strings.Lines(convert(listing.String(), "-show-encoding")) {
				_, encoding, ok := strings.Cut(line, "encoding: [")
				if !ok || strings.Contains(line, "illegal") {
					continue
				}
				var code []byte
				for text := range strings.SplitSeq(encoding, ",") {
					var b byte
					if _, err := fmt.Sscanf(text, "0x%x", &b); err != nil {
						t.Fatalf("%v: %s", err, line)
					}
					code = append(code, b)
				}
				formats[g.formatOf(word(code, 0))] = true
				if got := g.Length(code); got != len(code) {
					t.Errorf("length %d: %s", got, line)
				}
			}
			for _, f := range g.formats {
				if f != unknown && f != oneWord && !formats[f] { // CDNA has none of the second
					t.Fatalf("no instruction has format %d", f)
				}
			}
		})
	}
}

// randomCode returns input for llvm-mc. Its operands are often those that lengthen an instruction,
// or zero, as the fields that an instruction does not use must be.
func randomCode() string {
	random := rand.New(rand.NewPCG(1, 2))
	operand := func() uint32 {
		return []uint32{0, 0, 1, 258, 260, literal, literal, dpp16, dpp8, sdwa, random.Uint32N(512)}[random.IntN(11)]
	}
	prefixes := slices.Concat(everyGeneration, gfx9Encodings, gfx10Encodings, gfx11Encodings, gfx12Encodings)
	var text bytes.Buffer
	for range *randomCount {
		const sdwaOperands, nop = 0x06060600, 0xbf800000 // LLVM's disassembler crashes on some other operands of SDWA
		first, second := random.Uint32(), operand()|operand()<<9|operand()<<18
		switch random.IntN(3) {
		case 0:
			first = first&^511 | operand()
		case 1:
			first, second = first&(0xffff0000|random.Uint32()&random.Uint32()), second&random.Uint32()
		}
		prefix := prefixes[random.IntN(len(prefixes))].prefix
		value, _ := strconv.ParseUint(prefix, 2, 32)
		first = uint32(value)<<(32-len(prefix)) | first&(1<<(32-len(prefix))-1)
		if first&511 == sdwa {
			second = sdwaOperands
		}
		for _, w := range []uint32{first, second, 0x0600e400, nop, nop} {
			fmt.Fprintf(&text, "%d %d %d %d ", byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

var randomCount = flag.Int("random", 2000, "how many random instructions to try for each target")

func TestScaledMatrixInstructionHasFourWords(t *testing.T) {
	// v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[20:23], v24, v25
	code := []byte{0x00, 0x00, 0xac, 0xd3, 0x18, 0x33, 0x02, 0x00, 0x00, 0x08, 0xad, 0xd3, 0x04, 0x19, 0x52, 0x04}
	if got := For("gfx950").Length(code); got != 16 {
		t.Errorf("length %d, want 16", got)
	}
}

func TestTargetsWithOtherEncodingsAreUnknown(t *testing.T) {
	for _, name := range []string{"", "gfx803", "gfx1250", "gfx12-5-generic", "gfx1310", "gfx999", "sm_90"} {
		if For(name) != nil {
			t.Errorf("%q has a decoder", name)
		}
	}
}
