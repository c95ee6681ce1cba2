package jitcache

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// These have the forms that Triton 3.6 and 3.3 write.
const (
	source = `#loc = loc("/src/caf\C3\A9 (1).py":15:0)
module {
  tt.func public @copy(%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32} loc("x"(#loc)), ` +
		`%d: !tt.tensordesc<tensor<16x32xf16>> loc("d"(#loc)), %d_0: i32 loc("d"(#loc)), %d_1: i32 loc("d"(#loc))) attributes {noinline = false} {
    %p = tt.make_tensor_ptr %x, [%a, %b], [%c, %e], [%f, %g] {order = array<i32: 1, 0>} : <tensor<32x64xbf16>> loc(#loc2)
    %r = tt.make_range {end = 24 : i32, start = 8 : i32} : tensor<16xi32> loc(#loc2)
    tt.return loc(#loc2)
  } loc(#loc)
  tt.func private @"helper__i32__(1,)cconstexpr_8_"(%x: i32 loc("x"(#loc3))) -> i32 attributes {noinline = false} {
    tt.return %x : i32 loc(#loc3)
  } loc(#loc3)
} loc(#loc)
#loc2 = loc("/src/caf\C3\A9 (1).py":17:4)
#loc3 = loc("/src/helper.py":3:0)
`
	ttir = `#loc = loc("/src/k.py":8:0)
module {
  tt.func public @scale(%arg0: !tt.ptr<f16> loc("/src/k.py":8:0), %arg1: i32 {tt.divisibility = 16 : i32} loc("/src/k.py":8:0)) attributes {noinline = false} {
    %0 = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32> loc(#loc1)
    tt.return loc(#loc1)
  } loc(#loc)
} loc(#loc)
#loc1 = loc("/src/k.py":13:4)
`
	options = `{"hash": "ab", "num_warps": 8, "num_stages": 3, "num_ctas": 1, "maxnreg": null, "waves_per_eu": 2, "shared": 512}`
)

func TestModules(t *testing.T) {
	for text, want := range map[string]string{
		source: "copy /src/café (1).py:15-17 [blocks=32x64x16 types=*bf16:16,desc<16x32xf16>,i32(2)]",
		ttir:   "scale /src/k.py:8-13 [blocks=256 types=*f16,i32:16]",
	} {
		for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			m := readModule(strings.NewReader(saved))
			if got := fmt.Sprintf("%s %s:%d-%d %v", m.name, m.file, m.first, m.last, m.fields()); got != want {
				t.Errorf(" got %s\nwant %s", got, want)
			}
		}
		cut, _, _ := strings.Cut(text, "tt.return")
		if m := readModule(strings.NewReader(cut)); m != nil {
			t.Errorf("a cut module gave %+v", m)
		}
	}
}

func TestTheDigestIsOfTheCodeAlone(t *testing.T) {
	digest := func(text string) []byte { return readModule(strings.NewReader(text)).digest }
	moved := strings.NewReplacer("/src/k.py\":8", "/other (2)/k.py\":20", "#loc1", "#loc7", "@scale", "@scale_2").Replace(ttir)
	if !bytes.Equal(digest(ttir), digest(moved)) || bytes.Equal(digest(ttir), digest(strings.Replace(ttir, "start = 0", "start = 1", 1))) {
		t.Error("the digest must change with the code, and not with its place or name")
	}
}

func FuzzEntry(f *testing.F) {
	f.Add(options, source)
	f.Add(options, ttir)
	f.Fuzz(func(t *testing.T, json, ir string) {
		var e Entry
		for name, text := range map[string]string{"k.json": json, "k.source": ir} {
			e.Add(name, name, Read(name, bufio.NewReader(strings.NewReader(text))))
		}
		kernels := []metrics.Kernel{{Name: "k", Target: "sm_90"}}
		kernels[0].Set(metrics.LDS, 0)
		err := e.Complete(kernels)
		_, known := kernels[0].Get(metrics.LDS)
		if (err == nil) != known || known != variant.IsJIT(kernels[0].Variant) {
			t.Errorf("got %+v, %v", kernels[0], err)
		}
	})
}

func TestALaunchThatAsksForTooMuch(t *testing.T) {
	for _, c := range []struct{ kernel, metadata, want string }{
		{"k sm_80 vgpr_count=32 lds=0", `"num_warps": 4, "shared": 166912`, ""},
		{"k sm_80 vgpr_count=32 lds=0", `"num_warps": 4, "shared": 296960`, "shared memory"},
		{"k sm_80 vgpr_count=128 lds=0", `"num_warps": 32, "shared": 0`, "registers"},
		{"k sm_100a vgpr_count=32 lds=0", `"num_warps": 4, "shared": 0, "tmem_size": 1024`, "tensor memory"},
		{"k gfx942 vgpr_count=32 lds=0", `"num_warps": 16, "shared": 65536`, ""},
		{"k gfx942 vgpr_count=32 lds=0", `"num_warps": 4, "shared": 65540`, "shared memory"},
		{"k gfx942 vgpr_count=32 lds=0", `"num_warps": 32, "shared": 0`, "2048 threads"},
	} {
		kernels := testenv.Kernels(c.kernel)
		k := &kernels[0]
		k.Launch.WaveSize = 64
		if k.IsNVIDIA() {
			k.Launch.WaveSize = 32
		}
		var e Entry
		e.Add("k.json", "k.json", Read("k.json", bufio.NewReader(strings.NewReader("{"+c.metadata+"}"))))
		if err := e.Complete(kernels); err != nil {
			t.Fatal(err)
		}
		if why := k.WhyCannotLaunch(); !strings.Contains(why, c.want) || k.Lacks(metrics.CannotLaunch) != (c.want == "") {
			t.Errorf("%s with %s: got %q, want %q", testenv.Describe(k), c.metadata, why, c.want)
		}
	}
}
