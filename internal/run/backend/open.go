//go:build linux

package backend

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
)

// Open loads a back end. If its library or driver is missing, the error is an
// [*UnavailableError] that lists what was tried.
func Open(name Name, libs Libraries) (Runtime, error) {
	switch name {
	case HIP:
		return openHIP(libs)
	case CUDA:
		return openCUDA(libs)
	case OpenCL:
		return openOpenCL(libs)
	}
	return nil, fmt.Errorf("unknown back end %q", name)
}

// Locate loads one of LibraryNames as [Open] and [Compile] would, and says which file that
// is. For comgr it is the one that hiprtc uses, if there is a hiprtc.
func Locate(library string, libs Libraries) (Library, error) {
	if !slices.Contains(LibraryNames, library) {
		return Library{}, fmt.Errorf("unknown library %q%s", library, phrase.Hint(library, LibraryNames))
	}
	if library == "comgr" {
		if _, err := load("hiprtc", libs); err == nil || libs.Paths["hiprtc"] != "" {
			c, err := openHIPRTC(libs)
			if err != nil {
				return Library{}, err
			}
			return c.libraries[1], nil
		}
	}
	l, err := load(library, libs)
	if err != nil {
		return Library{}, err
	}
	l.bind(new(func()), hallmarks[library])
	return l.Library, l.check()
}

// hallmarks tells each library from any other.
var hallmarks = map[string]string{
	"hip": "hipInit", "hiprtc": "hiprtcCompileProgram", "comgr": "amd_comgr_get_isa_count",
	"cuda": "cuInit", "nvrtc": "nvrtcCompileProgram", "opencl": "clGetPlatformIDs",
}
