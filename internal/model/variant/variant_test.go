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
		"alone warps=4 stages=1", "moved warps=4 stages=1", "flag warps=4 stages=1 ir=7 code=aa nth=1", "flag warps=4 stages=1 ir=7 code=bb nth=2", "flag warps=8 stages=1",
		"upgraded warps=4 stages=1 ir=7 code=aa nth=1 copy=2", "upgraded warps=4 stages=1 ir=7 code=aa nth=1", "manifest warps=4", "manifest warps=4",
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

func TestIndexFindsWhatCovers(t *testing.T) {
	wanted := []string{"warps=4 blocks=8", "", "warps=4", "blocks=8 warps=8", "blocks=16", "warps=4 blocks=8"}
	index := NewIndex([]int{0, 1, 2, 3, 4, 5}, func(id int) string { return wanted[id] })
	for name, want := range map[string][]int{"warps=4 stages=1 blocks=8": {0, 1, 2, 5}, "warps=8 blocks=16": {1, 4}, "": {1}} {
		if diff := cmp.Diff(want, index.Covering(name)); diff != "" {
			t.Errorf("%q: %s", name, diff)
		}
	}
}
