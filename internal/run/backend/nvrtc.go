//go:build linux

package backend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
)

func openNVRTC(libs Libraries) (*rtc, error) {
	l, err := load("nvrtc", libs)
	if err != nil {
		return nil, err
	}
	var (
		version         func(major, minor *int32) int32
		count, list     func(*int32) int32
		major, minor, n int32
	)
	l.bind(&version, "nvrtcVersion")
	l.bind(&count, "nvrtcGetNumSupportedArchs")
	l.bind(&list, "nvrtcGetSupportedArchs")
	c := &rtc{
		libraries: []Library{l.Library},
		headers:   builtinHeaders("long", "cuda_runtime.h", "cuda.h", "device_launch_parameters.h"),
	}
	if err := c.bind(l, "CUBIN"); err != nil {
		return nil, err
	}
	if version(&major, &minor) != 0 || count(&n) != 0 || n < 1 {
		return nil, unavailable("%s does not tell its version and targets", l.Path)
	}
	archs := make([]int32, n)
	if status := list(&archs[0]); status != 0 {
		return nil, c.failure("list its targets", status)
	}
	for _, arch := range archs {
		c.targets = append(c.targets, fmt.Sprintf("sm_%d", arch))
	}
	c.knows = func(target string) bool {
		// The suffix a came with sm_90, and f with sm_100.
		return slices.ContainsFunc(archs, func(arch int32) bool {
			suffix, ok := strings.CutPrefix(target, fmt.Sprintf("sm_%d", arch))
			return ok && (suffix == "" || suffix == "a" && arch >= 90 || suffix == "f" && arch >= 100)
		})
	}

	// NVRTC asks the loader for this by name, and not every build looks beside itself.
	folder := filepath.Dir(l.Path)
	_, _ = loadFile("nvrtc", filepath.Join(folder, fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))

	options := []string{"--ptxas-options=-v"}
	if slices.Compare([]int32{major, minor}, []int32{12, 9}) >= 0 {
		options = append(options, "--no-cache") // so that ptxas runs, and writes its log
	}
	// The first has cuda_fp16.h and the like. From CUDA 13, libcu++ and CUB are in the second.
	for _, headers := range []string{"include", "include/cccl"} {
		if include := filepath.Join(folder, "..", headers); exists(include) {
			options = append(options, "-I"+include)
		}
	}
	c.options = func(target string) []string { return append([]string{"--gpu-architecture=" + target}, options...) }
	return c, nil
}

// addSpillBytes completes a cubin's kernels from the log of ptxas.
func addSpillBytes(kernels []metrics.Kernel, log string) {
	figures := map[string]int{}
	for _, k := range remark.Read(strings.NewReader(log+"\n"), "NVRTC's log").Kernels {
		if figure, ok := k.Get(metrics.SpillBytes); ok {
			figures[k.Name] = figure
		}
	}
	for i := range kernels {
		if figure, ok := figures[kernels[i].Name]; ok {
			kernels[i].Set(metrics.SpillBytes, figure)
		}
	}
}
