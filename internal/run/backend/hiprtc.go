//go:build linux

package backend

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func openHIPRTC(libs Libraries) (*rtc, error) {
	l, err := load("hiprtc", libs)
	if err != nil {
		return nil, err
	}
	var includes []string
	if include := filepath.Join(filepath.Dir(l.Path), "..", "include"); exists(filepath.Join(include, "hip")) {
		includes = []string{"-I" + include} // hiprtc itself looks there only if ROCM_PATH says so
	}
	c := &rtc{
		libraries: []Library{l.Library},
		headers:   builtinHeaders("long long", "hip/hip_runtime.h", "hip/hip_runtime_api.h", "hip/hip_fp16.h"),
		options:   func(target string) []string { return append([]string{"--offload-arch=" + target}, includes...) },
	}
	if err := c.bind(l, "Code"); err != nil {
		return nil, err
	}
	comgr, err := c.comgr(libs)
	if err != nil {
		return nil, err
	}
	c.libraries = append(c.libraries, comgr.Library)
	var (
		describe func(isa string, metadata *uint64) int32
		forget   func(metadata uint64) int32
	)
	comgr.bind(&describe, "amd_comgr_get_isa_metadata")
	comgr.bind(&forget, "amd_comgr_destroy_metadata")
	c.knows = func(target string) bool {
		var metadata uint64
		m := targetID.FindStringSubmatch(target)
		// comgr describes only a processor that has the features.
		return m != nil && slices.Contains(c.targets, m[1]) && strings.Count(target, "xnack") < 2 && strings.Count(target, "sramecc") < 2 &&
			describe("amdgcn-amd-amdhsa--"+target, &metadata) == 0 && forget(metadata) == 0
	}
	c.targets, err = isas(comgr)
	return c, err
}

var targetID = regexp.MustCompile(`^(gfx[\w-]+)(?::(?:sramecc|xnack)[+-])*$`)

// comgr returns the library that compiles for hiprtc, which asks the loader for it by
// name. The one loaded here answers to that name, unless its major version is another.
func (c *rtc) comgr(libs Libraries) (*library, error) {
	chosen, err := load("comgr", libs, filepath.Dir(c.libraries[0].Path))
	if err != nil {
		return nil, err
	}
	var program uintptr
	if status := c.create(&program, "\n", "empty", 0, nil, nil); status != 0 { // makes hiprtc ask
		return nil, unavailable("%s: %v", c.libraries[0].Path, c.failure("create a program", status))
	}
	c.destroy(&program)

	mapped, _ := os.ReadFile("/proc/self/maps") // without it, nothing speaks against the choice
	for _, m := range mappedComgr.FindAllStringSubmatch(string(mapped), -1) {
		if path := m[1]; path != chosen.Path && libs.Paths["comgr"] != "" {
			return nil, unavailable("%s uses %s, and not %s", c.libraries[0].Path, path, chosen.Path)
		} else if path != chosen.Path {
			return loadFile("comgr", path)
		}
	}
	return chosen, nil
}

var mappedComgr = regexp.MustCompile(`(?m) (/.*/libamd_comgr\.so[.\d]*)$`)

// isas returns the processors that comgr knows.
func isas(comgr *library) ([]string, error) {
	var (
		count func(n *uintptr) int32
		name  func(index uintptr, name **byte) int32
		n     uintptr
	)
	comgr.bind(&count, "amd_comgr_get_isa_count")
	comgr.bind(&name, "amd_comgr_get_isa_name")
	if err := comgr.check(); err != nil {
		return nil, err
	}
	status := count(&n)
	processors := map[string]bool{}
	for i := uintptr(0); i < n && status == 0; i++ {
		var isa *byte
		status = name(i, &isa)
		_, id, _ := strings.Cut(unix.BytePtrToString(isa), "--") // amdgcn-amd-amdhsa--gfx942
		processor, _, _ := strings.Cut(id, ":")
		processors[processor] = true
	}
	if status != 0 {
		return nil, fmt.Errorf("%s cannot list its targets: status %d", comgr.Path, status)
	}
	return slices.Sorted(maps.Keys(processors)), nil
}
