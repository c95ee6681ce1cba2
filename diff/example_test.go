package diff_test

import (
	"fmt"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/metrics/scan"
)

func ExampleCompare() {
	result := diff.Compare(scan.File("../testdata/diff/base.log"), scan.File("../testdata/diff/head.log"))
	for _, c := range result.Changes[:2] {
		fmt.Println(c.Kind, demangle.Short(c.Kernel().Name), c.Effects[0].Harm)
	}
	fmt.Println(result.Count(diff.Regressed), "regressed,", len(result.Gaps), "gaps")
	// Output:
	// regressed attention new-spill
	// regressed gemm<16> occupancy
	// 5 regressed, 0 gaps
}
