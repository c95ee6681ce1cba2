//go:build linux

package spillrun

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// withoutHIP returns a value for LD_LIBRARY_PATH under which spillrun finds no usable HIP, unless --lib
// names one. Otherwise each validate loads and hashes the machine's, which costs more than the rest of it.
func withoutHIP(t *testing.T) string {
	t.Helper()
	mapped, _ := os.ReadFile("/proc/self/maps")
	libc := regexp.MustCompile(`/\S*/libc\.so\.6`).Find(mapped)
	dir := t.TempDir()
	if libc == nil { // the tests are then only slower
		return dir
	}
	for _, name := range []string{"libamdhip64.so.8", "libhiprtc.so.8"} {
		// It loads, so the search ends here, and it has none of HIP's functions.
		if err := os.Symlink(string(libc), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
