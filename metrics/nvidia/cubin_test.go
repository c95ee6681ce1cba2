package nvidia

import (
	"bytes"
	"math"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// Up to CUDA 12, e_version holds the toolkit's version.
func TestToolkitVersionInHeader(t *testing.T) {
	data := []byte(testenv.Sample(t, "nvidia/small.cubin"))
	data[20] = 129
	if cubin, err := ReadCubin(bytes.NewReader(data), int64(len(data))); err != nil || len(cubin.Kernels) != 2 {
		t.Errorf("got %+v, %v", cubin, err)
	}
}

func FuzzCubin(f *testing.F) {
	f.Add([]byte(testenv.Sample(f, "nvidia/small.cubin")))
	f.Add([]byte(testenv.Sample(f, "nvidia/linked.cubin")))
	f.Fuzz(func(t *testing.T, data []byte) {
		cubin, err := ReadCubin(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, k := range cubin.Kernels {
			if _, known := k.Get(metrics.SpillBytes); known || k.Name == "" || !k.IsNVIDIA() {
				t.Errorf("got %s", testenv.Describe(&k))
			}
		}
	})
}

// With relocatable code, the stack holds the frames and spills of callees.
func TestOnlyAKernelWithNoStackAtAllIsClean(t *testing.T) {
	none, some := optional{0, true}, optional{832, true}
	for _, test := range []struct {
		function
		clean bool
	}{
		{function{frame: none, stack: none}, true},
		{function{frame: none}, true},
		{function{frame: some}, false},
		{function{frame: none, stack: some}, false},
		{function{frame: none, stack: optional{math.MaxUint32, true}}, false},
		{function{}, false},
	} {
		var k metrics.Kernel
		err := new(cubin).fill(&k, test.function)
		if _, most := k.Bounds(metrics.SpillBytes); err != nil || (most == 0) != test.clean {
			t.Errorf("%+v: got %s, %v", test, testenv.Describe(&k), err)
		}
	}
}
