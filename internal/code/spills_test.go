package code_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

func TestSpillBytesEqualTheLogOfPtxas(t *testing.T) {
	callees := map[string]string{"callee_spills": "_Z4widePfi", "callee_saves": "_Z9fibonacciPfi"}
	stores := regexp.MustCompile(`properties for (\S+)\n.* (\d+) bytes spill stores, (\d+) bytes spill loads`)
	ptx := testenv.PTX(t, "stack.hip", "-DCALLS", "-DABI")
	for _, flags := range []string{"-arch=sm_80", "-arch=sm_90 -c -maxrregcount=32", "-arch=sm_100", "-arch=sm_86 -g -maxrregcount=32"} {
		cubin, log := testenv.Ptxas(t, ptx, strings.Fields(flags)...)
		logged, loaded := map[string]int{}, map[string]int{}
		for _, match := range stores.FindAllStringSubmatch(log, -1) {
			logged[match[1]], _ = strconv.Atoi(match[2])
			loaded[match[1]], _ = strconv.Atoi(match[3])
		}
		for _, decoding := range []metrics.Decoding{metrics.DecodeScratch, metrics.DecodeFigures} {
			spilling := 0
			for _, k := range (&scan.Scanner{Decode: decoding}).File(cubin).Kernels {
				got, _ := k.Get(metrics.SpillBytes)
				if want := logged[k.Name] + logged[callees[k.Name]]; got != want {
					t.Errorf("%s: got %s, want %d", flags, testenv.Describe(&k, metrics.SpillBytes), want)
				}
				if loads, _ := k.Get(metrics.SpillLoadBytes); loads != loaded[k.Name]+loaded[callees[k.Name]] {
					t.Errorf("%s: got %s, and the log has %v", flags, testenv.Describe(&k, metrics.SpillLoadBytes), loaded)
				}
				spilling += min(got, 1)
			}
			if spilling < 2 {
				t.Errorf("%s: %d kernels spill, want at least 2", flags, spilling)
			}
		}
	}
}

func TestDecodingTellsNoSpillsInACubinThatListsNone(t *testing.T) {
	r := (&scan.Scanner{Decode: metrics.DecodeFigures}).File(filepath.Join(testenv.Root(t), "testdata", "releases", "12.4.cubin"))
	for _, k := range r.Kernels {
		if _, known := k.Get(metrics.SpillBytes); known != (k.Name == "no_stack") {
			t.Error("got", testenv.Describe(&k))
		}
	}
}

func TestLineinfoGivesSourcesWithoutDecoding(t *testing.T) {
	cubin, _ := testenv.Ptxas(t, testenv.PTX(t, "stack.hip", "-gline-directives-only"), "-arch=sm_90", "-lineinfo")
	source := strings.Split(testenv.Sample(t, "src/stack.hip"), "\n")
	kernels := scan.File(cubin).Kernels
	for _, k := range kernels {
		for i, line := range source {
			if strings.Contains(line, " "+k.Name+"(") && !strings.HasSuffix(k.Source, fmt.Sprint("stack.hip:", i+1)) {
				t.Errorf("%s is at %q, want line %d", k.Name, k.Source, i+1)
			}
		}
	}
	if len(kernels) != 4 {
		t.Errorf("got %d kernels", len(kernels))
	}
}
