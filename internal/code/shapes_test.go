package code

import (
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

// shapes gives the depth of each access of each kernel of shapes.hip, by its construction. A plus
// marks a lower bound.
var shapes = map[string]string{
	"nested": "2 1 0", "divergent": "1 0", "cold_paths": "1 0", "two_entries": "1 0", "cases": "1 0", "inlining": "1 0",
	"calls_twice": "0 0", "calls_in_loop": "1 1 1 1", "tail_call_in_loop": "1 1", "through_pointer": "1 0 +", "one_of_two": "+",
	"own_buffer": "0 0", "prints": "0 0", "reads_global": "",
}

func run(tb testing.TB, program string, args ...string) {
	tb.Helper()
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		tb.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

// A build is the kernels of one file, measured, and their profiles.
type build struct {
	kernels  map[string]*metrics.Kernel
	profiles map[string]*traffic.Profile
}

func (b *build) add(tb testing.TB, k *metrics.Kernel, o *Object) {
	tb.Helper()
	profile, err := o.profile(k)
	must(tb, err)
	b.kernels[k.Name], b.profiles[k.Name] = k, profile
}

func load(tb testing.TB, path string) build {
	tb.Helper()
	b := build{map[string]*metrics.Kernel{}, map[string]*traffic.Profile{}}
	if strings.HasSuffix(path, ".s") {
		text := testenv.ReadFile(tb, path)
		modules := remark.Read(strings.NewReader(text), path)
		var instructions asm.Reader
		fmt.Fprint(&instructions, text)
		objects, err := MeasureAssembly(&instructions, modules.Kernels, metrics.DecodeDigests)
		must(tb, err)
		for i, o := range objects {
			b.add(tb, &modules.Kernels[i], o)
		}
		return b
	}
	walk.Each(func(item walk.Item) {
		must(tb, item.Err)
		kernels := kernelsOf(tb, item)
		o, err := measure(item.Code, kernels, metrics.DecodeDigests)
		must(tb, err)
		for i := range kernels {
			b.add(tb, &kernels[i], o)
		}
	}).Path(path)
	return b
}

func (b build) checkShapes(t *testing.T, form string) {
	t.Helper()
	if len(b.kernels) != len(shapes) { // one of the shapes is for the other vendor, and recursive is not among them
		t.Fatalf("%s has the kernels %v", form, slices.Sorted(maps.Keys(b.kernels)))
	}
	for name, k := range b.kernels {
		var depths []string
		all, inLoops := 0, 0
		for _, s := range b.profiles[name].Sites {
			all, inLoops = all+s.Ops(), inLoops+min(s.Depth, 1)*s.Ops()
			if s.Indexed { // the others are registers that a callee saves
				depths = append(depths, slices.Repeat([]string{fmt.Sprint(s.Depth)}, s.Ops())...)
			}
		}
		if k.HasRange(metrics.LoopScratchOps) {
			depths = append(depths, "+")
		}
		gotAll, _ := k.Bounds(metrics.ScratchOps)
		gotInLoops, most := k.Bounds(metrics.LoopScratchOps)
		if gotAll != all || gotInLoops != inLoops {
			t.Errorf("%s: %s has the figures %d and %d, and its sites add up to %d and %d", form, name, gotAll, gotInLoops, all, inLoops)
		}
		if name == "recursive" && (all == 0 || most != 0) {
			t.Errorf("%s: recursion has %d accesses, and at most %d in loops", form, all, most)
		}
		want := strings.Fields(shapes[name])
		if k.IsNVIDIA() { // ptxas makes copies of some blocks
			depths, want = slices.Compact(depths), slices.Compact(want)
		}
		if name != "recursive" && !slices.Equal(depths, want) {
			t.Errorf("%s: %s has accesses at the depths %q, want %q", form, name, depths, want)
		}
	}
}

// checkLines wants the lines of the kernel inlining, and its frames innermost first.
func (b build) checkLines(t *testing.T, form string, names ...string) {
	t.Helper()
	source := strings.Split(testenv.ReadFile(t, "testdata/shapes.hip"), "\n")
	textAt := func(at traffic.Place) string {
		if filepath.Base(at.File) != "shapes.hip" {
			return at.String()
		}
		return strings.TrimSpace(source[at.Line-1])
	}
	p := b.profiles["inlining"]
	got := []string{textAt(p.Start), textAt(p.Loops[0].Place), textAt(p.Sites[0].Place)}
	for i, frame := range p.Sites[0].Inlined {
		got = append(got, textAt(frame.CalledAt))
		if i < len(names) && !strings.Contains(frame.Function, names[i]) {
			t.Errorf("%s: frame %d is %q, want %s", form, i, frame.Function, names[i])
		}
	}
	want := []string{
		"KERNEL void inlining(Memory io, int n) { CELLS;", "FOR(i, n) outer(cells, io, i);", "INLINED void inner(int *cells, Memory io, int i) { PUT(i); }",
		"inner(cells, io, i);", "FOR(i, n) outer(cells, io, i);",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("%s (-want +got):\n%s", form, d)
	}
}

// amdBuild compiles shapes.hip to base.s, base.o and base.co.
func amdBuild(t *testing.T, base, target string, flags ...string) {
	t.Helper()
	clang := testenv.Program(t, "clang-22")
	run(t, clang, append(flags, "-x", "hip", "--offload-arch="+target, "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2", "-gline-tables-only",
		"-mllvm", "-amdgpu-indirect-call-specialization-threshold=0", "-S", "testdata/shapes.hip", "-o", base+".s")...)
	assemble := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + target, "-filetype=obj", base + ".s", "-o", base + ".o"}
	if slices.Contains(flags, "-mwavefrontsize64") {
		assemble = append(assemble, "-mattr=+wavefrontsize64")
	}
	run(t, testenv.Program(t, "llvm-mc-22"), assemble...)
	run(t, testenv.Program(t, "ld.lld-22"), "-shared", base+".o", "-o", base+".co")
}

func TestShapesOnAMD(t *testing.T) {
	const farBranches, flatScratch = "-mllvm -amdgpu-s-branch-bits=5", "-Xclang -target-feature -Xclang +enable-flat-scratch"
	for _, c := range []string{
		"gfx900", "gfx90a " + farBranches, "gfx906 " + flatScratch, "gfx950",
		"gfx1010 -mwavefrontsize64", "gfx1030 " + flatScratch, "gfx1151 " + farBranches, "gfx1201 -mwavefrontsize64 " + farBranches,
	} {
		t.Run(c, func(t *testing.T) {
			t.Parallel()
			base, words := filepath.Join(t.TempDir(), "shapes"), strings.Fields(c)
			amdBuild(t, base, words[0], words[1:]...)
			if strings.Contains(c, farBranches) && !strings.Contains(testenv.ReadFile(t, base+".s"), ".Lpost_getpc") {
				t.Fatal("there is no far branch")
			}
			run(t, testenv.Program(t, "llvm-strip-22"), base+".co", "-o", base+".stripped")
			for _, form := range []string{".s", ".o", ".co", ".stripped"} {
				b := load(t, base+form)
				b.checkShapes(t, form)
				if form == ".s" {
					b.checkLines(t, form)
				} else if form != ".stripped" {
					b.checkLines(t, form, "inner", "outer")
				}
			}
			eachSample(t, base+".co", walk.CodeObject, func(s sample) {
				compareWithObjdump(t, testenv.Program(t, "llvm-objdump-22"), s, map[string]int{})
			})
		})
	}
}

func ptxOf(t *testing.T, flags ...string) string {
	t.Helper()
	ptx := filepath.Join(t.TempDir(), "shapes.ptx")
	run(t, testenv.Program(t, "clang-22"), append(flags, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-device-only", "--cuda-gpu-arch=sm_75",
		"--cuda-feature=+ptx78", "-Wno-unknown-cuda-version", "-O2", "-gline-directives-only", "-S", "testdata/shapes.hip", "-o", ptx)...)
	return ptx
}

// withoutCalleeSymbols returns a copy of a cubin in which only calls show where functions start,
// as with some of ptxas's own routines in real libraries.
func withoutCalleeSymbols(t *testing.T, cubin string) string {
	t.Helper()
	data := []byte(testenv.ReadFile(t, cubin))
	m, err := openMachineCode(section(data), "")
	must(t, err)
	const typeOffset = 4
	table := data[m.SectionByType(elf.SHT_SYMTAB).Offset:]
	for _, i := range m.functions {
		// A function that is recursive, or is called through a pointer, cannot do without its symbol.
		if name := m.symbols[i].Name; strings.HasPrefix(name, "$calls_") || strings.HasPrefix(name, "$tail_") {
			table[i*elf.Sym64Size+typeOffset] = byte(elf.STT_NOTYPE)
		}
	}
	must(t, os.WriteFile(cubin+".bare", data, 0o600))
	return cubin + ".bare"
}

func TestShapesOnNVIDIA(t *testing.T) {
	ptxas, ptx := testenv.CUDA(t, "bin/ptxas"), ptxOf(t)
	for _, c := range []string{"sm_75", "sm_86 -c", "sm_90", "sm_100 -c", "sm_120"} {
		t.Run(c, func(t *testing.T) {
			t.Parallel()
			cubin, words := filepath.Join(t.TempDir(), "shapes.cubin"), strings.Fields(c)
			run(t, ptxas, append(words[1:], "-arch="+words[0], "-lineinfo", ptx, "-o", cubin)...)
			load(t, cubin).checkShapes(t, "cubin")
			if len(words) == 1 {
				load(t, withoutCalleeSymbols(t, cubin)).checkShapes(t, "no symbols for callees")
			} else {
				run(t, testenv.CUDA(t, "bin/nvlink"), "-arch="+words[0], cubin, "-o", cubin+".linked")
				load(t, cubin+".linked").checkShapes(t, "linked")
			}
			eachSample(t, cubin, walk.Cubin, func(s sample) { compareWithNvdisasm(t, testenv.CUDA(t, "bin/nvdisasm"), s, map[string]int{}) })
		})
	}
}

// With a visibility that lets another library replace a function, calls go through the global offset table.
func TestCallsThroughTheOffsetTable(t *testing.T) {
	t.Parallel()
	base := filepath.Join(t.TempDir(), "k")
	must(t, os.WriteFile(base+".cl", []byte(`
		__attribute__((noinline)) void leaf(global volatile int *io) { int cells[512]; cells[io[1]] = 1; io[0] = cells[io[2]]; }
		void elsewhere(global volatile int *io);
		kernel void inside(global volatile int *io, int n) { _Pragma("nounroll") for (int i = 0; i < n; ++i) leaf(io + i); }
		kernel void outside(global volatile int *io) { leaf(io); elsewhere(io); }`), 0o600))
	for _, target := range []string{"gfx908", "gfx1200"} {
		flags := []string{"--target=amdgcn-amd-amdhsa", "-mcpu=" + target, "-nogpulib", "-O2", "-fvisibility=default", base + ".cl"}
		run(t, testenv.Program(t, "clang-22"), append(flags, "-S", "-o", base+".s")...)
		run(t, testenv.Program(t, "clang-22"), append(flags, "-c", "-o", base+".o")...)
		run(t, testenv.Program(t, "ld.lld-22"), "-shared", base+".o", "-o", base+".co")
		if !strings.Contains(testenv.ReadFile(t, base+".s"), "leaf@gotpcrel32") {
			t.Fatal("no call goes through the table")
		}
		for _, form := range []string{".s", ".o", ".co"} {
			b := load(t, base+form)
			got := testenv.DescribeAll([]metrics.Kernel{*b.kernels["inside"], *b.kernels["outside"]}, metrics.LoopScratchOps)
			got = append(got, b.profiles["outside"].Doubts...)
			want := []string{"inside " + target + " loop_scratch_ops=2", "outside " + target + " loop_scratch_ops=0..", "outside calls a function that is not in this file"}
			if d := cmp.Diff(want, got); d != "" {
				t.Errorf("%s (-want +got):\n%s", form, d)
			}
		}
	}
}
