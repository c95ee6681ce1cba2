package lines

// This file names the user's line, and not one of a header that was inlined there.

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A layer says whose a file is.
type layer uint8

const (
	users layer = iota
	library
	toolchain
)

// These are parts of paths.
var (
	toolchainHeaders = []string{
		"/hip/amd_detail/", "/include/hip/", "/lib/clang/", "/include/c++/", "/crt/", "-linux/include/", "/triton/language/",
		"/usr/include/", "/usr/local/cuda", "/opt/rocm", "/NVIDIA GPU Computing Toolkit/", "/nvidia/cuda_runtime/", "/nvidia/cu13/",
		"/device-libs/", "/__clang_", "_intrinsics.h", "/cuda_fp", "/cuda_bf16.", "/device_atomic_functions.",
	}
	libraryHeaders = []string{
		"/include/cutlass/", "/include/cute/", "/cub/", "/thrust/", "/cuda/std/", "/rocprim/", "/hipcub/", "/rocwmma/", "/include/ck/", "/include/ck_tile/",
		"/torch/include/", "/third_party/", "/third-party/", "/3rdparty/", "/_deps/", "/external/",
	}
)

func (t *Table) layerOf(file string) layer {
	l, known := t.layers[file]
	if known {
		return l
	}
	path := "/" + strings.ReplaceAll(file, `\`, "/")
	isPart := func(part string) bool { return strings.Contains(path, part) }
	switch {
	case slices.ContainsFunc(libraryHeaders, isPart):
		l = library
	case slices.ContainsFunc(toolchainHeaders, isPart):
		l = toolchain
	}
	if t.layers == nil {
		t.layers = map[string]layer{}
	}
	t.layers[file] = l
	return l
}

// own returns the innermost line that is as much the user's as the kernel is, with the functions
// around it. So a kernel of a library keeps that library's lines.
func (t *Table) own(at traffic.Place, frames []traffic.Frame) (traffic.Place, []traffic.Frame) {
	for len(frames) > 0 && frames[0].CalledAt.Line != 0 && t.layerOf(at.File) > t.layerOf(frames[len(frames)-1].CalledAt.File) {
		at, frames = frames[0].CalledAt, frames[1:]
	}
	if len(frames) == 0 {
		return at, nil
	}
	return at, frames
}
