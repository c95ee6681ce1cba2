package amdgpu

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func textOf(tb testing.TB, object []byte) []byte {
	tb.Helper()
	f, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		tb.Fatal(err)
	}
	code, err := f.Section(".text").Data()
	if err != nil {
		tb.Fatal(err)
	}
	return code
}

// eachAssembled assembles lines of "instruction => expectation", and visits each one's code.
func eachAssembled(t *testing.T, target, cases string, visit func(g *Generation, code []byte, text, want string)) {
	t.Helper()
	command := exec.Command(testenv.Program(t, "llvm-mc-22"), "-triple=amdgcn", "-mcpu="+target, "-filetype=obj")
	command.Stdin = strings.NewReader(strings.ReplaceAll(cases, "=>", ";"))
	object, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, object)
	}
	g, code := For(target), textOf(t, object)
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		length := g.Decode(code).Len
		visit(g, code[:length], text, want)
		code = code[length:]
	}
	if len(code) > 0 {
		t.Errorf("%s: %d bytes are left", target, len(code))
	}
}

// describe spells an operand with = for Def, ~ for PartDef, + if it is also read, and @ for an address.
func describe(o isa.Operand) string {
	text := map[isa.Role]string{isa.Def: "=", isa.PartDef: "~", isa.Use | isa.Def: "+=", isa.Use | isa.PartDef: "+~"}[o.Role]
	if o.Address {
		text += "@"
	}
	switch o.File {
	case isa.Immediate:
		return fmt.Sprint(text, o.Value)
	case isa.Special:
		text += map[uint16]string{VCC: "vcc", M0: "m0", Exec: "exec", SCC: "scc"}[o.Number]
	default:
		text += fmt.Sprint(map[isa.File]string{isa.Vector: "v", isa.Accumulator: "a", isa.Scalar: "s"}[o.File], o.Number)
	}
	if o.Count > 1 {
		text += fmt.Sprint("x", o.Count)
	}
	return text
}

// A listing shows neither roles nor implicit registers, so these follow AMD's manuals.
func TestRolesAndImplicitOperands(t *testing.T) {
	for target, cases := range map[string]string{
		"gfx803": `
			ds_read_b32 v1, v2 offset:8 => =v1 @v2 @8 m0 execx2
			flat_load_dword v1, v[2:3] => =v1 @v2x2 @0 execx2`,
		"gfx908": `
			s_addc_u32 s1, s2, -3 => =s1 s2 -3 +=scc
			s_cselect_b32 s1, 1.0, 0x12345 => =s1 1065353216 74565 scc
			s_cmpk_eq_u32 s1, 0xffff => s1 65535 =scc
			s_addk_i32 s1, 0xffff => +=s1 -1 =scc
			s_mul_i32 s1, s2, s3 => =s1 s2 s3
			s_and_saveexec_b64 s[2:3], vcc => =s2x2 vccx2 +=execx2 =scc
			s_cbranch_vccz 2 => 2 vccx2
			s_load_dwordx2 s[0:1], s[4:5], s6 => =s0x2 @s4x2 @s6 @0
			v_addc_co_u32 v1, vcc, v2, v3, vcc => =v1 =vccx2 v2 v3 vccx2 execx2
			v_cndmask_b32 v1, v2, v3, vcc => =v1 v2 v3 vccx2 execx2
			v_cmpx_lt_f32 vcc, v2, v3 => =vccx2 v2 v3 +=execx2
			v_div_scale_f32 v1, s[2:3], v2, v2, v3 => =v1 =s2x2 v2 v2 v3 execx2
			v_div_fmas_f32 v1, v2, v3, v4 => =v1 v2 v3 v4 vccx2 execx2
			v_mac_f32 v1, v2, v3 => +=v1 v2 v3 execx2
			v_madmk_f32 v1, v2, 0x1234, v3 => =v1 v2 4660 v3 execx2
			v_add_f16 v1, v2, v3 => =v1 v2 v3 execx2
			v_fma_f16 v1, v2, v3, v4 => ~v1 v2 v3 v4 execx2
			v_writelane_b32 v1, s2, 3 => ~v1 s2 3
			v_readlane_b32 s2, v1, 3 => =s2 v1 3
			v_swap_b32 v1, v2 => +=v1 +=v2 execx2
			v_mov_b32_dpp v1, v2 row_shr:1 => ~v1 v2 execx2
			v_mov_b32_dpp v1, v2 row_shr:1 bound_ctrl:1 => =v1 v2 execx2
			v_or_b32_sdwa v1, s2, v3 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE => ~v1 s2 v3 execx2
			v_or_b32_sdwa v1, v2, s3 dst_sel:BYTE_1 dst_unused:UNUSED_PAD => =v1 v2 s3 execx2
			v_accvgpr_write_b32 a1, v2 => =a1 v2 execx2
			v_mfma_f32_4x4x1f32 a[0:3], v1, a9, a[4:7] => =a0x4 v1 a9 a4x4 execx2
			ds_write2st64_b64 v1, v[2:3], v[4:5] offset0:1 offset1:2 => @v1 v2x2 v4x2 @512 @1024 execx2
			global_load_short_d16_hi v1, v2, s[4:5] offset:-8 => ~v1 @v2 @s4x2 @-8 execx2
			global_atomic_add v[2:3], v4, off => @v2x2 v4 @0 execx2
			global_atomic_add v1, v[2:3], v4, off glc => =v1 @v2x2 v4 @0 execx2
			buffer_atomic_cmpswap v[2:3], off, s[4:7], 0 glc => v2x2 =v2 @s4x4 @0 @0 execx2
			buffer_store_dword v1, off, s[0:3], s33 offset:12 => v1 @s0x4 @s33 @12 execx2
			image_load v0, v[4:5], s[8:15] dmask:0x1 => unknown
			s_set_gpr_idx_on s0, gpr_idx(SRC0) => unknown`,
		"gfx950": `
			scratch_load_dwordx2 a[2:3], off, s32 offset:16 => =a2x2 @s32 @16 execx2
			global_load_lds_dwordx4 v[2:3], off => @v2x2 @0 m0 execx2
			v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel:[1,0] op_sel_hi:[1,0] => =v0x2 v3 v4 execx2
			v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[0,1] => =v0x2 v2 v5 execx2
			v_smfmac_f32_16x16x32_f16 a[0:3], v[2:3], v[4:7], v8 => +=a0x4 v2x2 v4x4 v8 execx2
			v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:9], v[12:15], 0 cbsz:2 blgp:4 => =v0x4 v4x6 v12x4 0 execx2
			v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:11], a[12:15], a[20:23], v24, v25 blgp:4 => =a0x4 v4x8 a12x4 a20x4 v24 v25 execx2`,
		"gfx1100": `
			v_dual_fmac_f32 v1, v2, v3 :: v_dual_cndmask_b32 v4, v5, v6 => +=v1 v2 v3 =v4 v5 v6 vcc exec
			v_cmpx_lt_f32 v2, v3 => v2 v3 +=exec
			v_add_co_u32 v1, null, m0, v3 => =v1 =0 m0 v3 exec
			v_add_f16 v1.h, v2.l, v3.h => ~v1 v2 v3 exec
			v_cvt_f32_f16 v1, v2.h => =v1 v2 exec
			v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] => =v0x8 v8x8 v16x8 v0x8 exec
			v_add_f32_e64_dpp v1, v2, v3 dpp8:[0,1,2,3,4,5,6,7] => =v1 v2 v3 exec
			image_sample_c_d v[0:1], [v4, v9, v6, v7, v[10:12]], s[8:15], s[4:7] dmask:0x5 dim:SQ_RSRC_IMG_2D => =v0x2 @v4 @v9 @v6 @v7 @v10x3 @s8x8 s4x4 exec
			image_store v[0:1], v4, s[8:15] dmask:0xf dim:SQ_RSRC_IMG_2D a16 d16 => v0x2 @v4 @s8x8 exec
			image_atomic_cmpswap v[0:1], v[4:5], s[8:15] dmask:0x3 dim:SQ_RSRC_IMG_2D glc => v0x2 =v0 @v4x2 @s8x8 exec
			image_load v[0:1], v4, s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_1D tfe => unknown
			scratch_store_b64 off, v[2:3], off offset:320 => v2x2 @320 exec`,
		"gfx1201": `
			s_add_co_ci_u32 s1, s2, s3 => =s1 s2 s3 +=scc
			s_add_nc_u64 s[0:1], s[2:3], 8 => =s0x2 s2x2 8
			s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) => 3
			s_sendmsg sendmsg(MSG_INTERRUPT) => 1 m0
			s_sendmsg_rtn_b32 s1, 255 => =s1 255
			s_fmac_f32 s1, s2, s3 => +=s1 s2 s3
			scratch_load_b32 v1, v2, s3 offset:-4 => =v1 @v2 @s3 @-4 exec`,
	} {
		eachAssembled(t, target, cases, func(g *Generation, code []byte, text, want string) {
			listed, known := g.Operands(nil, code)
			var got []string
			for _, o := range listed {
				got = append(got, describe(o))
			}
			if !known {
				got = []string{"unknown"}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: %s: got %s, want %s", target, text, got, want)
			}
		})
	}
}

func TestClassesThatDependOnOperands(t *testing.T) {
	classes := map[string]isa.Class{"plain": isa.Plain, "move": isa.Move, "full": isa.FullWait, "copy": isa.AsyncCopy}
	for target, cases := range map[string]string{
		"gfx906": `
			v_mov_b32 v1, s2 => move
			v_mov_b32 v1, 0 => plain
			v_mov_b32_dpp v1, v2 row_shr:1 => plain
			s_waitcnt vmcnt(0) => full
			s_waitcnt vmcnt(16) => plain
			s_waitcnt lgkmcnt(0) => plain
			buffer_load_dword off, s[0:3], 0 lds => copy`,
		"gfx1201": `
			v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v4, s5 => move
			v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v4, 0 => plain
			s_wait_loadcnt 0x0 => full
			s_wait_loadcnt 0x1 => plain
			s_wait_loadcnt_dscnt 0x1 => full
			s_wait_loadcnt_dscnt 0x100 => plain`,
	} {
		eachAssembled(t, target, cases, func(g *Generation, code []byte, text, want string) {
			if got, byText := g.Decode(code).Class, Classify(text).Class; got != classes[want] || byText != got {
				t.Errorf("%s: %s: class %d, and by its text %d; want %s", target, text, got, byText, want)
			}
		})
	}
}

func TestAnUnknownOpcodeHasOnlyALength(t *testing.T) {
	g, code := For("gfx906"), codeOf(0xd3c20000, 0x04020100) // gfx908's v_mfma_f32_4x4x1f32
	if _, known := g.Operands(nil, code); known || g.Decode(code) != (isa.Inst{Len: 8}) {
		t.Errorf("got %+v, and known operands: %t", g.Decode(code), known)
	}
}

func TestTargetsWithOtherEncodingsAreUnknown(t *testing.T) {
	for _, name := range []string{"", "gfx700", "gfx810", "gfx1250", "gfx12-5-generic", "gfx1310", "gfx999", "sm_90"} {
		if For(name) != nil {
			t.Errorf("%q has a decoder", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(uint8(0), codeOf(0x7e0202f9, 0x00060602))
	f.Add(uint8(16), codeOf(0xd3ac0000, 0x00023318, 0xd3ad0800, 0x04521904))
	f.Add(uint8(24), codeOf(0xf0700f05, 0x04020004, 0x0a070609))
	f.Fuzz(func(t *testing.T, choice uint8, code []byte) {
		g := &Generation{table: *generations[int(choice>>1)%len(generations)].table, wave64: choice&1 != 0}
		checkDecodeAll(t, g, code)
		in := g.Decode(code)
		listed, known := g.Operands(nil, code)
		if in.Len%4 != 0 || (in.Opcode == 0) != (in.Class == isa.Unknown) || (in.Opcode == 0) != (g.Name(in) == "") {
			t.Fatalf("%+v is named %q", in, g.Name(in))
		}
		if known && (in.Opcode == 0 || int(in.Len) > len(code)) {
			t.Fatalf("%+v has known operands", in)
		}
		for _, o := range listed {
			if o.Role == 0 || (o.Count == 0) != (o.File == isa.Immediate) {
				t.Fatalf("%s has the operand %+v", g.Name(in), o)
			}
		}
	})
}

// checkDecodeAll compares DecodeAll with Decode, and returns the bytes that they have decoded.
func checkDecodeAll(t *testing.T, g *Generation, code []byte) int {
	t.Helper()
	all := g.DecodeAll(make([]isa.Placed, 1), 0, code)
	at := 0
	for _, got := range all[1:] {
		if want := g.Decode(code[at:]); got.Inst != want || got.Address != uint64(at) {
			t.Fatalf("%#016x of gfx%d: got %+v, want %+v", twoWords(code[at:]), g.number, got, want)
		}
		at += int(got.Len)
	}
	if next := int(g.Decode(code[at:]).Len); next != 0 && at+next <= len(code) {
		t.Fatalf("it stopped at %d of %d bytes", at, len(code))
	}
	return at
}

func TestDecodeAllAgreesWithDecode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sources := []uint32{0, 124, 125, 128, 260, dpp8, dpp16, sdwa, literal, 256 + literal}
	var code []byte
	for range 1 << 18 {
		word := random.Uint32() | uint32(random.IntN(2))<<31
		if shift := []int{0, 0, 8, 9, 18, 32}[random.IntN(6)]; shift < 32 {
			word = word&^(511<<shift) | sources[random.IntN(len(sources))]<<shift
		}
		code = append(code, codeOf(word)...)
	}
	for _, row := range generations {
		g := &Generation{table: *row.table}
		for at := 0; at < len(code); at += 4 {
			at += checkDecodeAll(t, g, code[at:min(at+256, len(code))])
		}
	}
}

func BenchmarkInstructions(b *testing.B) {
	g, code := For("gfx908"), textOf(b, []byte(testenv.Sample(b, "code/gfx908.co")))
	all := g.DecodeAll(nil, 0, code)
	size := int(all[len(all)-1].Address)
	var listed []isa.Operand
	measure := func(name string, decode func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				decode()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(all)), "ns/instruction")
		})
	}
	measure("DecodeAll", func() { all = g.DecodeAll(all[:0], 0, code) })
	measure("Decode", func() {
		for at := 0; at < size; {
			at += int(g.Decode(code[at:]).Len)
		}
	})
	measure("Operands", func() {
		at := 0
		for _, in := range all {
			listed, _ = g.Operands(listed[:0], code[at:])
			at += int(in.Len)
		}
	})
}
