package amdgpu

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

// handWritten returns the assembly of one kernel. Commas part its directives, and the fields of its
// note. With no fields, it has no metadata.
func handWritten(target, directives, fields string) string {
	text := fmt.Sprintf(".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n.text\n.globl k\n.p2align 8\n.type k,@function\nk:\n s_endpgm\n"+
		".rodata\n.p2align 6\n.amdhsa_kernel k // the only one\n  // .amdhsa_next_free_vgpr 1\n  .amdhsa_%s\n.end_amdhsa_kernel\n",
		target, strings.ReplaceAll(directives, ",", " // a comment\n  .amdhsa_"))
	if fields == "" {
		return text
	}
	fields += ",symbol: k.kd,kernarg_segment_size: 0,kernarg_segment_align: 8,group_segment_fixed_size: 0,private_segment_fixed_size: 0,max_flat_workgroup_size: 256"
	return text + ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: k\n    ." + strings.ReplaceAll(fields, ",", "\n    .") + "\n...\n.end_amdgpu_metadata\n"
}

func figuresOf(kernels []metrics.Kernel) string {
	if len(kernels) != 1 {
		return fmt.Sprint(len(kernels), " kernels")
	}
	return fmt.Sprint(strings.Join(strings.Fields(testenv.Describe(&kernels[0]))[2:], " "), " +", kernels[0].Launch.Allocated)
}

func TestTheDescriptorOutranksTheNote(t *testing.T) {
	const wave64, compiled = "wavefront_size: 64,sgpr_count: 16,", "vgpr_spill_count: 0,agpr_count: 0,"
	for _, c := range []struct{ name, target, directives, fields, want string }{
		{
			"too few registers", "gfx942", "next_free_vgpr 256,accum_offset 128,next_free_sgpr 90", wave64 + compiled + "vgpr_count: 96",
			"vgpr=125..128 agpr=128 vgpr_count=256 sgpr=96 vgpr_spill=0 scratch=0 lds=0 occupancy=2 +0",
		},
		{
			"too many", "gfx942", "next_free_vgpr 0x40,accum_offset 64,next_free_sgpr 10", wave64 + "vgpr_count: 512",
			"vgpr=64 agpr=0 vgpr_count=64 sgpr=16 scratch=0 lds=0 occupancy=8 +0",
		},
		{
			"AGPRs that count as VGPRs", "gfx942", "next_free_vgpr 512,accum_offset 256,next_free_sgpr 10", wave64 + compiled + "vgpr_count: 512",
			"vgpr=253..256 agpr=256 vgpr_count=512 sgpr=16 vgpr_spill=0 scratch=0 lds=0 occupancy=1 +0",
		},
		{
			"a compiler's limit on waves", "gfx942", "next_free_vgpr 169,accum_offset 8,next_free_sgpr 96", wave64 + compiled + "vgpr_count: 7",
			"vgpr=7 agpr=0 vgpr_count=7 sgpr=16 vgpr_spill=0 scratch=0 lds=0 occupancy=2 +",
		},
		{
			"as many by hand", "gfx942", "next_free_vgpr 176,accum_offset 176,next_free_sgpr 10", wave64 + "vgpr_count: 7",
			"vgpr=176 agpr=0 vgpr_count=176 sgpr=16 scratch=0 lds=0 occupancy=2 +0",
		},
		{
			"memory, and the size of a wave", "gfx1100",
			"next_free_vgpr 200,next_free_sgpr 14,wavefront_size32 1,group_segment_fixed_size 40000,private_segment_fixed_size 32,workgroup_processor_mode 0",
			wave64 + "vgpr_count: 8", "vgpr=200 vgpr_count=200 sgpr=16 scratch=32 lds=40000 occupancy=4 +0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := handWritten(c.target, c.directives, c.fields)
			read := remark.Read(strings.NewReader(text), "k.s")
			if got := figuresOf(read.Kernels); !strings.HasPrefix(got, c.want) || read.Gaps != nil {
				t.Errorf("as text: got %q and %v, want %q", got, read.Gaps, c.want)
			}

			cmd := exec.CommandContext(t.Context(), testenv.Program(t, "llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", "-mcpu="+c.target, "-filetype=obj")
			var problems bytes.Buffer
			cmd.Stdin, cmd.Stderr = strings.NewReader(text), &problems
			object, err := cmd.Output()
			if err != nil {
				t.Fatalf("%v\n%s", err, &problems)
			}
			code, err := ReadCodeObject(bytes.NewReader(object), int64(len(object)))
			if err != nil {
				t.Fatal(err)
			}
			if got := figuresOf(code.Kernels); !strings.HasPrefix(got, c.want) {
				t.Errorf("assembled: got %q, want %q", got, c.want)
			}
		})
	}
}

func TestADescriptorAloneIsAKernel(t *testing.T) {
	text := handWritten("gfx942", "next_free_vgpr 256,accum_offset 128,next_free_sgpr 20,private_segment_fixed_size 64", "")
	read := remark.Read(strings.NewReader(text), "k.s")
	const want = "vgpr=125..128 agpr=128 vgpr_count=256 sgpr=26 scratch=64 lds=0 occupancy=2 dynamic_stack=0 +0"
	if got := figuresOf(read.Kernels); got != want || read.Gaps != nil {
		t.Errorf("got %q and %v, want %q", got, read.Gaps, want)
	}
	cut, _, _ := strings.Cut(text, ".end_amdhsa_kernel")
	if read := remark.Read(strings.NewReader(cut), "k.s"); read.Gaps == nil {
		t.Error("a descriptor with no end is no gap")
	}
}
