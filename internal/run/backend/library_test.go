//go:build linux

package backend

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func install(t *testing.T, from, root, file string) string {
	t.Helper()
	path := filepath.Join(root, "lib", file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(testenv.ReadFile(t, from)), 0o600)); err != nil {
		t.Fatal(err)
	}
	return must(filepath.EvalSymlinks(path))
}

func TestSearchOrder(t *testing.T) {
	standIns := testenv.StandIns(t)
	explicit, loader, variable := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("LD_LIBRARY_PATH", filepath.Join(loader, "lib"))
	t.Setenv("ROCM_PATH", variable)
	install(t, "testdata/size.h", explicit, "libamdhip64.so.7") // does not load, and hides nothing
	for _, place := range [][2]string{{variable, "libamdhip64.so.7"}, {loader, "libamdhip64.so.5"}, {loader, "libamdhip64.so.6"}, {explicit, "libamdhip64.so"}} {
		want := install(t, standIns["hip"], place[0], place[1])
		if got := must(Locate("hip", Libraries{ROCm: explicit})); got.Path != want {
			t.Errorf("got %s, want %s", got.Path, want)
		}
	}

	_, err := Open(HIP, Libraries{ROCm: explicit, Paths: map[string]string{"hip": "libamdhip64.so.5"}})
	wantKind[*UnavailableError](t, err, "/libamdhip64.so.5: cannot open")
	wrong := Libraries{Paths: map[string]string{"cuda": standIns["hip"]}}
	_, err = Open(CUDA, wrong)
	wantKind[*UnavailableError](t, err, "is not a usable cuda library: it lacks cuInit")
	_, err = Locate("cuda", wrong)
	wantKind[*UnavailableError](t, err, "it lacks cuInit")
}

func TestMissingLibraryListsWhatWasTried(t *testing.T) {
	root := t.TempDir()
	t.Setenv("CUDA_HOME", root)
	install(t, "testdata/size.h", root, "libnvrtc.so.12")
	_, err := Targets(CUDA, Libraries{})
	if err == nil {
		t.Skip("needs a machine without NVRTC")
	}
	wantKind[*UnavailableError](t, err, "tried libnvrtc.so.13, libnvrtc.so.12", root+"/lib64", "/usr/local/cuda/lib", root+"/lib/libnvrtc.so.12: ")
}

func TestLocateFindsTheComgrOfHIPRTC(t *testing.T) {
	if paths := testenv.RuntimeCompilers(t); inChild(t) {
		got := must(Locate("comgr", Libraries{Paths: map[string]string{"hiprtc": paths["hiprtc"]}}))
		if got.Path != must(filepath.EvalSymlinks(paths["comgr"])) || !strings.HasPrefix(got.Version, "2.") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestComgrThatHIPRTCIgnoresIsRefused(t *testing.T) {
	if paths := testenv.RuntimeCompilers(t); inChild(t) {
		paths["comgr"] = testenv.StandIns(t)["hip"] // loads, under another name than hiprtc asks for
		_, err := Locate("comgr", Libraries{Paths: paths})
		wantKind[*UnavailableError](t, err, "libamd_comgr.so.2", "and not "+must(filepath.EvalSymlinks(paths["comgr"])))
	}
}

// The real runtimes have every function that is bound, and do not crash for want of a GPU.
func TestRealHIPWithoutADevice(t *testing.T) {
	if exists("/dev/kfd") {
		t.Skip("needs a machine without an AMD GPU")
	}
	for version, path := range map[string]func(*testing.T) string{
		"5": func(t *testing.T) string {
			t.Helper()
			return testenv.Library(t, "libamdhip64.so.5", "libamdhip64-dev", true)
		},
		"6": func(t *testing.T) string {
			t.Helper()
			return filepath.Join(testenv.GPUPrefix(t), "lib", "libamdhip64.so.6")
		},
	} {
		t.Run(version, func(t *testing.T) {
			if path := path(t); inChild(t) {
				r, err := Open(HIP, Libraries{Paths: map[string]string{"hip": path}})
				if t.Log(err); err != nil {
					wantKind[*UnavailableError](t, err, "cannot start the driver: hipError", "/dev/kfd")
				} else if devices := must(r.Devices()); len(devices) > 0 {
					t.Errorf("got %+v", devices)
				}
			}
		})
	}
}

func TestOpenCLConstantsMatchTheHeaders(t *testing.T) {
	testenv.Installed(t, "/usr/include/CL/cl_ext.h", "opencl-c-headers")
	program := "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_ext.h>\n"
	same := func(name string, value any) {
		program += fmt.Sprintf("_Static_assert(%s == %v, %[1]q);\n", name, value)
	}
	for status, name := range clStatusNames {
		same(name, status)
	}
	wordEnd := regexp.MustCompile(`([a-z])([A-Z])`)
	ast.Inspect(must(parser.ParseFile(token.NewFileSet(), "opencl_api.go", nil, 0)), func(n ast.Node) bool {
		if v, ok := n.(*ast.ValueSpec); ok && len(v.Values) == 1 && v.Names[0].Name != "clStatusNames" {
			same(strings.ToUpper(wordEnd.ReplaceAllString(strings.Replace(v.Names[0].Name, "PCI", "Pci", 1), "${1}_$2")), types.ExprString(v.Values[0]))
		}
		return true
	})
	cmd := exec.Command(testenv.Program(t, "cc"), "-fsyntax-only", "-x", "c", "-")
	cmd.Stdin = strings.NewReader(program)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(program, "CL_DEVICE_PCI_BUS_INFO_KHR") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestHIPRTCInsideTheRuntimeOfROCm5(t *testing.T) {
	if path := testenv.Library(t, "libamdhip64.so.5", "libamdhip64-dev", true); inChild(t) {
		src := Source{Text: "#include <hip/hip_runtime.h>\n#include <stdint.h>\ntemplate <class T> __global__ void k(T *p) { p[threadIdx.x] = uint8_t(1); }"}
		code := must(Compile(HIP, Libraries{Paths: map[string]string{"hiprtc": path}}, src, "gfx90a", "k<int>"))
		if len(code.Kernels) != 1 || code.Kernels[0].Target != "gfx90a" || code.Symbol != "_Z1kIiEvPT_" {
			t.Errorf("got %v for %v", testenv.DescribeAll(code.Kernels), code.Symbol)
		}
	}
}

func TestROCmInAVersionedFolder(t *testing.T) {
	root := t.TempDir()
	want := install(t, testenv.StandIns(t)["hip"], filepath.Join(root, "core-7.14"), "libamdhip64.so.8")
	if got := must(Locate("hip", Libraries{ROCm: root})); got.Path != want {
		t.Errorf("got %s, want %s", got.Path, want)
	}
}

// The installation's headers are found, and do not replace those that are built in.
func TestHIPRTCSearchesItsInstallation(t *testing.T) {
	if paths := testenv.RuntimeCompilers(t); inChild(t) {
		root := t.TempDir()
		for _, library := range must(filepath.Glob(filepath.Join(filepath.Dir(paths["hiprtc"]), "lib*.so*"))) {
			link := filepath.Join(root, "lib", filepath.Base(library))
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(library, link)); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Remove(filepath.Join(root, "lib", "libhiprtc.so.6")); err != nil {
			t.Fatal(err)
		}
		install(t, paths["hiprtc"], root, "libhiprtc.so.6")
		headers := fstest.MapFS{"hip/mine.h": {Data: []byte("#define ONE 1\n")}, "hip/hip_runtime.h": {Data: []byte("#error for the host\n")}}
		if err := os.CopyFS(filepath.Join(root, "include"), headers); err != nil {
			t.Fatal(err)
		}
		src := Source{Text: "#include <hip/hip_runtime.h>\n#include <hip/mine.h>\n__global__ void k(int *p) { *p = ONE; }"}
		if _, err := Compile(HIP, Libraries{ROCm: root}, src, "gfx90a", "k"); err != nil {
			t.Error(err)
		}
	}
}
