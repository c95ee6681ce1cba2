package metrics_test

import (
	"fmt"

	"github.com/spillstat/spillstat/metrics"
)

func ExampleKernel() {
	k := metrics.Kernel{Name: "axpy"}
	k.Set(metrics.VGPRSpill, 0)
	k.SetCandidates(metrics.VGPR, []int{64, 32})

	fmt.Println(k.Get(metrics.VGPRSpill))
	fmt.Println(k.Get(metrics.Occupancy))
	fmt.Println(k.Bounds(metrics.VGPR))
	// Output:
	// 0 true
	// -1 false
	// 32 64
}
