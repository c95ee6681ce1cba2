package srcedit

import (
	"cmp"
	"strings"
	"testing"
)

// parse takes every line for live, but those that say "dead".
func parse(text string) *File {
	lines := strings.Split(text, "\n")
	return Parse("k.cu", text, func(line int) bool { return !strings.Contains(lines[line-1], "dead") })
}

// edited returns the text after an edit to the kernel k, or the error.
func edited(text string, edit func(*Kernel) ([]Edit, error)) string {
	k, err := Project{parse(text)}.Kernel("k", "", 0)
	var edits []Edit
	if err == nil {
		edits, err = edit(k)
	}
	if err != nil {
		return err.Error()
	}
	return cmp.Or(Apply(edits)["k.cu"], text)
}

func bound(k *Kernel) ([]Edit, error) {
	if limit, err := k.Threads(); err == nil && !limit.IsSet {
		return k.Declare("B"), nil
	}
	edits, err := k.SetThreads(256)
	return append(edits, k.SetResidents(1)...), err
}

func TestBounds(t *testing.T) {
	for _, c := range [][2]string{
		{"// k() {\n__global__ void ns::k(int) { f(\"}\", R\"x(k() {\")x\"); }", "// k() {\n__global__ void B ns::k(int) { f(\"}\", R\"x(k() {\")x\"); }"},
		{"__global__ void __launch_bounds__(1024u, F<1, 2>::n) k() {}", "__global__ void __launch_bounds__(256, 1) k() {}"},
		{"__global__ __launch_bounds__(512) void k();\n__global__ __launch_bounds__(512) void k() {}", "__global__ __launch_bounds__(256, 1) void k();\n__global__ __launch_bounds__(256, 1) void k() {}"},
		{"template <int> __global__ void k();\ntemplate <int> __global__ void k() {}\ntemplate __global__ void k<1>();", "template <int> __global__ void B k();\ntemplate <int> __global__ void B k() {}\ntemplate __global__ void k<1>();"},
		{"#if A\n__launch_bounds__(64) // dead\n#else\n__launch_bounds__(512, 2)\n#endif\n__global__ void k() {}", "#if A\n__launch_bounds__(64) // dead\n#else\n__launch_bounds__(256, 1)\n#endif\n__global__ void k() {}"},
		{"constexpr int N = 512;\n__global__ void __launch_bounds__(N, 2) k() {}", "constexpr int N = 256;\n__global__ void __launch_bounds__(N, 1) k() {}"},
		{"#define B __launch_bounds__(512, 2) // why\n__global__ void B k() {}", "#define B __launch_bounds__(256, 1) // why\n__global__ void B k() {}"},
		{"#define N 512\n__global__ void __launch_bounds__(N) k() { int a[N]; }", "N is a macro or constant that other code uses too, at k.cu:2"},
		{"__global__ void __launch_bounds__(N) k() {}", "N is a macro or constant that the project's source does not define, at k.cu:1"},
		{"template <int N = 4> __global__ void __launch_bounds__(N * 32) k() {}", "N * 32 depends on the template argument N, at k.cu:1"},
		{"#define B(n) __launch_bounds__(n)\n__global__ void B(512) k() {}", "the macro B sets it, at k.cu:2"},
		{"__global__ __attribute__((amdgpu_flat_work_group_size(512, 512))) void k() {}", "amdgpu_flat_work_group_size asks for at least 512 threads, at k.cu:1"},
		{"__global__ void k(int) {}\n__global__ void k(float) {}", "k has several definitions, and the line table does not tell which is compiled"},
	} {
		if got := edited(c[0], bound); got != c[1] {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", c[0], got, c[1])
		}
	}
}

func TestBudgets(t *testing.T) {
	for _, c := range [][2]string{
		{`asm("setmaxnreg.dec.sync.aligned.u32 24;"); f(24);`, `asm("setmaxnreg.dec.sync.aligned.u32 40;"); f(24);`},
		{`asm("setmaxnreg.dec.sync.aligned.u32 %0;" :: "n"(24));`, `asm("setmaxnreg.dec.sync.aligned.u32 %0;" :: "n"(40));`},
		{"constexpr int R = 24; cutlass::arch::warpgroup_reg_dealloc<R>();", "constexpr int R = 40; cutlass::arch::warpgroup_reg_dealloc<R>();"},
		{"warpgroup_reg_dealloc<big ? 24 : 40>();", "big ? 24 : 40 is an expression, at k.cu:1"},
	} {
		got := edited("__global__ void k() {"+c[0]+"}", func(k *Kernel) ([]Edit, error) { return k.SetBudget(24, 40) })
		if got = strings.TrimSuffix(strings.TrimPrefix(got, "__global__ void k() {"), "}"); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

// The innermost loop around the line with "x" is rolled up.
func TestUnroll(t *testing.T) {
	for _, c := range [][2]string{
		{"  for (;;) {\r\n    for (;;) y;\r\n    x;\r\n  }", "#pragma unroll 1\r\n  for (;;) {\r\n    for (;;) y;\r\n    x;\r\n  }"},
		{"  #pragma unroll 8 // why\n  while (a)\n    if (b) y;\n    else x;", "  #pragma unroll 1 // why\n  while (a)\n    if (b) y;\n    else x;"},
		{"  CUTLASS_PRAGMA_UNROLL\n  do {\n x; } while (a);", "  #pragma unroll 1\n  do {\n x; } while (a);"},
		{`_Pragma("unroll") for (;;) x;`, `_Pragma("unroll 1") for (;;) x;`},
		{"if (a) for (;;) x;", `if (a) _Pragma("unroll 1") for (;;) x;`},
		{"for (;;) y;\nx;", ""},
	} {
		before, _, _ := strings.Cut(c[0], "x")
		got := ""
		if loops := parse(c[0]).LoopsAround(1 + strings.Count(before, "\n")); loops != nil {
			got = Apply([]Edit{loops[0].Unroll(1)})["k.cu"]
		}
		if got != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
}

// Whatever the text, an edit lies within it and keeps its lines.
func FuzzEdits(f *testing.F) {
	f.Add("#define N 512\ntemplate <int M> __global__ void __launch_bounds__(N, 2) k() {\n#pragma unroll\nfor (;;) reg_alloc<24>(); k<1><<<1>>>(); }")
	f.Fuzz(func(t *testing.T, text string) {
		edited(text, bound)
		edited(text, func(k *Kernel) ([]Edit, error) {
			k.Launches("k")
			return k.SetBudget(24, 40)
		})
		for _, l := range parse(text).LoopsAround(1 + strings.Count(text, "\n")) {
			if got := Apply([]Edit{l.Unroll(7)})["k.cu"]; !strings.Contains(got, "unroll 7") || !strings.HasSuffix(got, text[l.at:]) {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}
