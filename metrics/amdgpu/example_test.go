package amdgpu_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/amdgpu"
)

func ExampleReadCodeObject() {
	data, err := os.ReadFile("../../testdata/amd/model.co")
	if err != nil {
		log.Fatal(err)
	}
	code, err := amdgpu.ReadCodeObject(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		log.Fatal(err)
	}
	for _, k := range code.Kernels {
		if spilled, _ := k.Get(metrics.VGPRSpill); spilled > 0 {
			fmt.Println(k.Name, k.Target, spilled)
		}
	}
	// Output:
	// _Z10recurrenceILi128EEvPfi gfx908 138
	// _Z10recurrenceILi320EEvPfi gfx908 638
}
