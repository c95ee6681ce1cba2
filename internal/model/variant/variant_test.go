package variant

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/metrics"
)

func TestDistinguish(t *testing.T) {
	var kernels []metrics.Kernel
	add := func(name, variant string, registers int) {
		k := metrics.Kernel{Name: name, Variant: variant, Source: fmt.Sprint("k.py:", len(kernels))}
		k.Set(metrics.VGPRCount, registers)
		kernels = append(kernels, k)
	}
	add("alone", New(4, 1, nil, 7, "aa"), 8)
	add("moved", New(4, 1, nil, 7, "aa"), 8)
	add("moved", New(4, 1, nil, 7, "aa"), 8)
	add("flag", New(4, 1, nil, 7, "aa"), 8)
	add("flag", New(4, 1, nil, 7, "bb"), 8)
	add("flag", New(8, 1, nil, 7, "cc"), 8)
	add("upgraded", New(4, 1, nil, 7, "aa"), 9)
	add("upgraded", New(4, 1, nil, 7, "aa"), 8)
	add("manifest", "warps=4", 8)
	add("manifest", "warps=4", 8)
	want := []string{
		"alone warps=4 stages=1", "moved warps=4 stages=1", "flag warps=4 stages=1 ir=7 code=aa", "flag warps=4 stages=1 ir=7 code=bb", "flag warps=8 stages=1",
		"upgraded warps=4 stages=1 ir=7 code=aa copy=2", "upgraded warps=4 stages=1 ir=7 code=aa", "manifest warps=4", "manifest warps=4",
	}
	for range 2 { // a stored report goes through it again
		kernels = Distinguish(kernels)
		var got []string
		for _, k := range kernels {
			got = append(got, k.Name+" "+k.Variant)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}
