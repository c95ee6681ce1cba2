package scan_test

import (
	"fmt"

	"github.com/spillstat/spillstat/metrics/scan"
)

func ExampleFile() {
	build := scan.File("../../testdata/metrics.log")
	fmt.Println(len(build.Kernels), "kernels,", len(build.Gaps), "gaps")

	build = scan.File("../../testdata/logs/failed.log")
	fmt.Println(build.Gaps[0].Line, build.Gaps[0].Cure)
	// Output:
	// 6 kernels, 0 gaps
	// 1 fix the build, then check the log of a full rebuild
}
