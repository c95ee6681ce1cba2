//go:build linux

package bench

import (
	"testing"

	"github.com/spillstat/spillstat/internal/testenv"
)

// llvmWay is the usual way: extract every code object, then print their notes.
// llvm-objdump writes beside its input, so it gets a link in an empty folder.
const llvmWay = `set -e; cd "$(mktemp -d "$1/run.XXXXXX")"; ln -s "$2" lib
"$3" --offloading lib >/dev/null
"$4" --notes lib.*amdgcn* | grep -c '\.vgpr_count:'
rm -r "$PWD"`

func BenchmarkCheckLibrary(b *testing.B) {
	library := testenv.Library(b, "librocsparse.so.0.1", "librocsparse0", false)
	race(b,
		entrant{"check", []string{buildSpillstat(b), "check", library}, "PASS: 88137 of 88137 kernels"},
		entrant{"cksum", []string{testenv.Program(b, "cksum"), library}, " 1310496488 "},
		entrant{"llvm", []string{
			"sh", "-c", llvmWay, "sh", b.TempDir(), library, testenv.Program(b, "llvm-objdump-22"), testenv.Program(b, "llvm-readelf-22"),
		}, "88137\n"},
	)
}
