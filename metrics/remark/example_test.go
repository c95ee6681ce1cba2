package remark_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

func ExampleRead() {
	f, err := os.Open("../../testdata/metrics.log")
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()

	build := remark.Read(f, "metrics.log")
	for _, k := range build.Kernels {
		if spilled, known := k.Get(metrics.VGPRSpill); known && spilled > 0 {
			fmt.Println(k.Source, k.Name, spilled)
		}
	}
	fmt.Println(len(build.Gaps), "gaps")
	// Output:
	// src/recurrence.h:19 _Z10recurrenceILi128EEvPfi 138
	// src/recurrence.h:19 _Z10recurrenceILi320EEvPfi 638
	// 0 gaps
}
