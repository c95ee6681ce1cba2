//go:build linux

package lane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spillstat/spillstat/internal/base/files"
)

// marker shows that a folder is ours to delete in. It is also the folder's lock.
const marker = ".spillrun"

// Claim makes dir the folder of a run, and waits while another run has it. It refuses a
// folder that holds something else. The lock lasts until the file is closed in every process.
func Claim(ctx context.Context, dir string, wait time.Duration, waiting func()) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if mark, markErr := os.Stat(filepath.Join(dir, marker)); err == nil && (markErr != nil || mark.IsDir()) && len(entries) > 0 {
		err = fmt.Errorf("%s is not empty, and spillrun did not make it; give another folder with --work", dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, marker), os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("another run held %s for all of %s", dir, wait))
	defer cancel()
	for first := true; err == nil; first = false {
		var got bool
		if got, err = files.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB); got {
			if err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666); err == nil {
				return lock, nil
			}
		} else if err == nil {
			if first {
				waiting()
			}
			time.Sleep(100 * time.Millisecond)
			err = context.Cause(ctx)
		}
	}
	return nil, errors.Join(err, lock.Close())
}
