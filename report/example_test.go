package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func ExampleRead() {
	const stored = `{"schema": "spillstat/v1", "kernels": [{"name": "axpy", "vgpr": 3, "agpr": null}]}`
	r, err := report.Read(strings.NewReader(stored), "baseline.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Kernels[0].Get(metrics.VGPR))
	fmt.Println(r.Kernels[0].Get(metrics.AGPR))
	// Output:
	// 3 true
	// -1 false
}
