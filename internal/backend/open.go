//go:build linux

package backend

import "fmt"

// Open loads a back end. If its library or driver is missing, the error is an
// [*UnavailableError] that lists what was tried.
func Open(name Name, libs Libraries) (Runtime, error) {
	if name == OpenCL {
		return openOpenCL(libs)
	}
	return nil, fmt.Errorf("unknown back end %q", name)
}
