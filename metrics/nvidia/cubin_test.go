package nvidia

import (
	"bytes"
	"testing"

	"github.com/spillstat/spillstat/internal/testenv"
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
