//go:build linux

package bench

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/walk"
)

// A stored report has a digest of each kernel, for which every instruction is decoded.
func BenchmarkDecodeCodeObject(b *testing.B) {
	var largest []byte
	walk.Each(func(item walk.Item) {
		if item.Kind != walk.CodeObject || item.Code.Size() <= int64(len(largest)) {
			return
		}
		const machOffset = 48
		if data, err := io.ReadAll(item.Code); err == nil && target.ByMach(data[machOffset]) == "gfx90a" {
			largest = data
		}
	}).Path(rocsparse(b))
	object := filepath.Join(b.TempDir(), "largest.co")
	if err := os.WriteFile(object, largest, 0o600); err != nil {
		b.Fatal(err)
	}
	spillstat := buildSpillstat(b)
	race(b,
		entrant{"decode", []string{spillstat, "scan", "--format", "json", object}, `"digest"`},
		entrant{"objdump", []string{"sh", "-c", `"$0" -d "$1" | tail -n 1`, testenv.Program(b, "llvm-objdump-22"), object}, "//"},
	)
}
