package buildlog

import (
	"strings"
	"testing"
)

func TestProgressMustReachItsTotal(t *testing.T) {
	const object = " Building HIP object k.hip.o\n"
	for text, gapLine := range map[string]int{
		"[1/3]" + object + "[2/3]" + object:                                        2,
		"[1/3]" + object + "[2/3]" + object + "[3/3] Linking k\n":                  0,
		"[1/3] /opt/cuda/bin/nvcc -c k.cu -o k.o\n":                                1,
		"[1/9]" + object + "[2/9] Generating table\n":                              2,
		"[1/9]" + object + "[2/4]" + object + "[4/4] Linking k\n":                  0, // the total shrinks
		"[1/3]" + object + "[2/3] Linking k\n[2/3] Install the project...\n":       0,
		"[1/3]" + object + "[2/3] Linking k\n":                                     2,
		"[0/1] Re-running CMake...\n[1/1]" + object:                                0,
		"[3/9]" + object + "[1/2]" + object + "[2/2] Linking k\n":                  1, // the first of two builds died
		"[3/5]" + object + "[1/2]" + object + "[2/2] Linking k\n[5/5] Completed\n": 0,
		"[ 50%]" + object: 1,
		"[ 50%]" + object + "[ 75%] Built target k\n":                                          2,
		"[ 50%]" + object + "[100%] Built target k\n":                                          0,
		"[100%] Built target j\n[  5%]" + object:                                               2,
		"[1,204 / 4,573] Compiling k.cu; 3s linux-sandbox\n":                                   1,
		"[12 / 40] Compiling k.cu; 3s\nINFO: Build completed successfully, 40 total actions\n": 0,
		"#8 [3/7] RUN make\n[ 20%] downloading\n[2/50] epoch\ntest_k.py .... [ 40%]\n":         0,
		"[12 / 90] 8 actions running\n    Compiling k.cu; 3s local\n":                          1,
		"[ 33% 3/9]" + object:                                   1,
		"[3/9 1.2/sec]" + object:                                1,
		"[3/9 1.2/sec]" + object + "[9/9 1.1/sec] Linking k\n":  0,
		"#7 [5/5] RUN true\n#6 [3/5] RUN nvcc -c k.cu -o k.o\n": 0,
		"[3/5]" + object + "#7 [5/5] RUN true\n":                1,
		"[7/2/1]" + object + "[0/2/8]" + object:                 2, // left, running, finished
		"[7/2/1]" + object + "[4/2/4]" + object:                 2,
		"[7/2/1]" + object + "[0/1/9] Linking k\n":              0,
		"[1/9/4]" + object + "[8/9/1] Linking k\n":              2, // finished, total, running
		"[1/9/4]" + object + "[9/9/1] Linking k\n":              0,
		"[4/1/9]" + object + "[1/8/9] Install the project...\n": 0, // running, finished, total
		"[4/1/9]" + object + "[9/6/9]" + object:                 2, // started, finished, total
		"[4/1/9]" + object + "[9/9/9] Linking k\n":              0,
		"[2026/05/01]" + object:                                 0,
		"    4 | [1/3]" + object:                                0,
	} {
		for _, prefix := range []string{"", "2026-01-21T09:47:NN.09427NNZ #8 1.NN ", "[build] ", "gpu build: "} {
			if strings.Contains(text, " | ") && strings.HasPrefix(prefix, "gpu") {
				continue
			}
			log := readString(prefixed(prefix)(text))
			if gapLine > 0 {
				wantGap(t, log, gapLine, "did not finish")
			} else if len(log.Gaps) > 0 {
				t.Errorf("%q behind %q: got %v", text, prefix, log.Gaps)
			}
		}
	}
}

func TestHarmlessLinesAreNoSigns(t *testing.T) {
	readWhole(t, `-- Looking for Killed - not found
k.cu:3:1: warning: Segmentation fault
Killed 3 stale workers
build.sh: line 9:  412 Terminated              sleep 600
NVC++-W-0155-External variables are not supported (k.cpp: 3)
NVFORTRAN-I-0035-Predefined intrinsic loses its property
"k.cpp", line 3: warning: variable "error" was never referenced
INFO: Build completed successfully, 5 total actions
ERROR: pip's dependency resolver does not take all packages into account
========== Build: 2 succeeded, 0 failed, 0 up-to-date, 0 skipped ==========
Finished: SUCCESS
ftn-1438 crayftn: CAUTION MIX, File = k.f90, Line = 3
cl : Command line warning D9002 : ignoring unknown option '-O3'
warning: kernel k  compiled SIMD16 allocated 128 regs
The command "make" exited with 0.
The command "apt-get update" failed. Retrying, 2 of 3.
Done. Your build exited with 0.
error:                                  ; @error
info  : used 5 GB of cache
arch = sm_80
Function foo:
`)
}
