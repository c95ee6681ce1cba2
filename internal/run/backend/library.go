//go:build linux

package backend

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// fileNames lists each library's files, best first. libcuda.so is left out, since it can
// be the toolkit's stub. In ROCm 5.2, hiprtc is part of the HIP runtime.
var fileNames = map[string][]string{
	"hip":    {"libamdhip64.so.8", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"},
	"hiprtc": {"libhiprtc.so.8", "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so", "libamdhip64.so.6", "libamdhip64.so.5"},
	"comgr":  {"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"},
	"cuda":   {"libcuda.so.1"},
	"nvrtc":  {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
	"opencl": {"libOpenCL.so.1", "libOpenCL.so"},
}

// folders lists where to look for a library, before the system's loader is asked.
func (l Libraries) folders(name string, near []string) (folders []string) {
	var first, roots []string
	switch name {
	case "hip", "hiprtc", "comgr":
		first, roots = toolchain.ROCmFolders(l.ROCm), toolchain.ROCmRoots("", "")
	case "nvrtc":
		roots = []string{os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"), "/usr/local/cuda"}
	}
	add := func(roots ...string) {
		for _, root := range roots {
			if root != "" {
				folders = append(folders, filepath.Join(root, "lib"), filepath.Join(root, "lib64"))
			}
		}
	}
	add(first...)
	folders = append(folders, strings.FieldsFunc(os.Getenv("LD_LIBRARY_PATH"), func(r rune) bool { return r == ':' })...)
	folders = append(folders, near...)
	add(roots...)
	return folders
}

// A library is a loaded one.
type library struct {
	Library
	handle  uintptr
	missing []string // functions that bind did not find
}

// load finds and loads one of LibraryNames. The folders in near come before the usual installations.
func load(name string, libs Libraries, near ...string) (*library, error) {
	if path := libs.Paths[name]; path != "" {
		l, err := loadFile(name, path)
		if err != nil {
			return nil, unavailable("cannot load the %s library: %v", name, err)
		}
		return l, nil
	}
	var failures []string // of files that are there
	folders := libs.folders(name, near)
	for _, folder := range folders {
		for _, file := range fileNames[name] {
			if path := filepath.Join(folder, file); exists(path) {
				l, err := loadFile(name, path)
				if err == nil {
					return l, nil
				}
				failures = append(failures, "; "+err.Error())
			}
		}
	}
	for _, file := range fileNames[name] {
		l, err := dlopen(name, file)
		if err == nil {
			return l, nil
		}
		if !strings.HasPrefix(err.Error(), file+": cannot open shared object file") {
			failures = append(failures, "; "+err.Error())
		}
	}
	return nil, unavailable("cannot load the %s library: tried %s in %s%s", name, strings.Join(fileNames[name], ", "),
		strings.Join(append(folders, "the system's folders"), ", "), strings.Join(failures, ""))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// loadFile loads that very file: the loader would search for a name with no slash.
func loadFile(name, path string) (*library, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return dlopen(name, path)
}

func dlopen(name, file string) (*library, error) {
	handle, err := purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(mappedFile(handle), file)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	l := &library{Library: Library{Name: name, Path: path}, handle: handle}
	if m := versionInName.FindStringSubmatch(path); m != nil {
		l.Version = m[1]
	}
	return l, nil
}

var versionInName = regexp.MustCompile(`\.so\.(\d+(?:\.\d+)+)[^/]*$`)

// mappedFile asks the loader which file a handle stands for.
func mappedFile(handle uintptr) string {
	const linkMapRequest = 2 // RTLD_DI_LINKMAP
	type linkMap struct {
		_    uintptr
		name *byte
	}
	var (
		dlinfo func(handle uintptr, request int32, out **linkMap) int32
		m      *linkMap
	)
	if process := (library{handle: purego.RTLD_DEFAULT}); !process.optional(&dlinfo, "dlinfo") || dlinfo(handle, linkMapRequest, &m) != 0 {
		return ""
	}
	return unix.BytePtrToString(m.name)
}

// optional sets *function to the first of the symbols that the library has.
func (l *library) optional(function any, symbols ...string) bool {
	for _, symbol := range symbols {
		if address, err := purego.Dlsym(l.handle, symbol); err == nil {
			purego.RegisterFunc(function, address)
			return true
		}
	}
	return false
}

// bind is like optional, for a function whose absence check reports.
func (l *library) bind(function any, symbols ...string) {
	if !l.optional(function, symbols...) {
		l.missing = append(l.missing, symbols[0])
	}
}

func (l *library) check() error {
	const most = 3
	if len(l.missing) == 0 {
		return nil
	}
	return unavailable("%s is not a usable %s library: it lacks %s", l.Path, l.Name, strings.Join(l.missing[:min(len(l.missing), most)], ", "))
}

func unavailable(format string, args ...any) error {
	return &UnavailableError{Why: fmt.Sprintf(format, args...)}
}

// terminated returns data with the NUL that C expects after text.
func terminated(data []byte) []byte { return append(bytes.Clone(data), 0) }

// Strays returns a warning for each of ROCm's libraries that was loaded from elsewhere than the
// installation that the user named. One that the user gave by its path is no surprise.
func (l Libraries) Strays(loaded ...Library) (warnings []string) {
	for _, library := range loaded {
		isOfROCm := slices.Contains([]string{"hip", "hiprtc", "comgr"}, library.Name)
		if l.ROCm != "" && isOfROCm && library.Path != "" && l.Paths[library.Name] == "" && !l.holds(library) {
			warnings = append(warnings, fmt.Sprintf("--rocm %s has no usable %s library, so %s stands in", l.ROCm, library.Name, library.Path))
		}
	}
	return warnings
}

// holds reports whether the named installation has the library's file, or a link to it.
func (l Libraries) holds(library Library) bool {
	for _, root := range toolchain.ROCmFolders(l.ROCm) {
		for _, folder := range []string{"lib", "lib64"} {
			for _, file := range fileNames[library.Name] {
				path, _ := filepath.Abs(filepath.Join(root, folder, file)) // an error leaves no path to match
				if resolved, _ := filepath.EvalSymlinks(path); resolved == library.Path {
					return true
				}
			}
		}
	}
	return false
}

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
