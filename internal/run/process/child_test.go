//go:build linux

package process

import (
	"slices"
	"strings"
	"testing"
)

func TestACrashLogEndsBeforeTheGoroutines(t *testing.T) {
	printed := []byte("the runtime's complaint\nPC=0x1 m=0\n" + strings.Repeat("goroutine 1\n", 500))
	for _, size := range []int{1, 25, len(printed)} {
		var log crashLog
		for chunk := range slices.Chunk(printed, size) {
			_, _ = log.Write(chunk)
		}
		if got := string(log.kept); got != "the runtime's complaint" {
			t.Errorf("in writes of %d bytes: %.80q", size, got)
		}
	}
}
