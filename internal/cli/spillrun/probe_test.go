//go:build linux

package spillrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// layToolchain makes an installation of copies of real parts. What they depend on is linked.
func layToolchain(t *testing.T) (root string) {
	t.Helper()
	testenv.Installed(t, "/usr/lib/llvm-22/bin/clang", "clang-22")
	testenv.Installed(t, "/usr/lib/llvm-22/bin/lld", "lld-22")
	prefix := testenv.GPUPrefix(t)
	root, _ = filepath.EvalSymlinks(t.TempDir())
	cmd := exec.Command("sh", "-ec", `mkdir -p .info lib/llvm/bin
echo 6.3.3-nightly >.info/version
cp /usr/lib/llvm-22/bin/clang lib/llvm/bin
ln -s clang lib/llvm/bin/clang++
ln -s /usr/lib/llvm-22/bin/lld /usr/lib/llvm-22/bin/ld.lld lib/llvm/bin
ln -s /usr/lib/llvm-22/lib lib/llvm
ln -s lib/llvm llvm
cp -P "$0"/lib/libamd_comgr.so* "$0"/lib/libhiprtc*.so* "$0"/lib/libamdhip64.so* lib
for library in "$0"/lib/*.so.*; do
  case $library in *libnvrtc* | *libtinfo*) continue ;; esac
  [ -e "lib/${library##*/}" ] || ln -s "$library" lib
done`, prefix)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return root
}

func TestProbe(t *testing.T) {
	t.Parallel()
	variables := map[string]string{"TOOLCHAIN": layToolchain(t), "ROCM_PATH": ""}
	for name, words := range map[string][]string{
		"SPILLRUN_SYSROOT": nil,
		"MIXED":            {"amd,target=90010,uuid=0", "amd,target=90402,uuid=0"},
		"BUSY":             {"amd,target=90402,busy=90"},
		"GARBLED":          {"amd,broken"},
	} {
		variables[name] = filepath.Join(t.TempDir(), "machine")
		if err := os.Mkdir(variables[name], 0o750); err != nil {
			t.Fatal(err)
		} else if err := gpusim.Lay(variables[name], words...); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, "probe", variables, testenv.RuntimeCompilers(t), testenv.StandIns(t))
}
