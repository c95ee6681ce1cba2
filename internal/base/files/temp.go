package files

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// abandoned is how long a temporary file must lie untouched before another run removes it.
// A lock would be exact, but not on the network file systems that shards share.
const abandoned = time.Hour

var tempPattern = regexp.MustCompile(`^\.spillstat-[A-Z2-7]{26,}\.tmp$`)

func tempName(dir string) string { return filepath.Join(dir, ".spillstat-"+rand.Text()+".tmp") }

// IsTemp reports whether path names a write that is under way or was killed.
func IsTemp(path string) bool { return tempPattern.MatchString(filepath.Base(path)) }

// sweep removes what killed writes left in dir. What it cannot remove does no harm.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !IsTemp(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
