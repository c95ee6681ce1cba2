//go:build linux

package checkout

import (
	"os"
	"path/filepath"
	"time"
)

// LogFolder makes the folder for a command's logs, and returns its absolute path. If none is given, it
// is a new one in the user's cache, which keeps the logs of the last few runs.
func LogFolder(command, given string) (dir string, err error) {
	if given == "" {
		if given, err = newLogFolder(command); err != nil {
			return "", err
		}
	}
	if dir, err = filepath.Abs(given); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o777)
}

func newLogFolder(command string) (string, error) {
	const kept = 20
	cache, err := os.UserCacheDir()
	root := filepath.Join(cache, "spillrun", command)
	if err != nil || os.MkdirAll(root, 0o777) != nil {
		return os.MkdirTemp("", "spillrun-logs-")
	}
	old, _ := os.ReadDir(root)
	for _, e := range old[:max(len(old)-kept, 0)] {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour { // a younger one may be running
			_ = os.RemoveAll(filepath.Join(root, e.Name()))
		}
	}
	return os.MkdirTemp(root, time.Now().UTC().Format("20060102-150405-"))
}
