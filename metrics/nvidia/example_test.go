package nvidia_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

func ExampleReadCubin() {
	data, err := os.ReadFile("../../testdata/nvidia/small.cubin")
	if err != nil {
		log.Fatal(err)
	}
	cubin, err := nvidia.ReadCubin(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		log.Fatal(err)
	}
	for _, k := range cubin.Kernels {
		registers, _ := k.Get(metrics.VGPRCount)
		_, mostSpilled := k.Bounds(metrics.SpillBytes)
		fmt.Println(k.Name, k.Target, registers, "certainly no spills:", mostSpilled == 0)
	}
	// Unordered output:
	// scale sm_80 8 certainly no spills: true
	// _Z6lookupPii sm_80 18 certainly no spills: true
}
