package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// stage is like stageNamed. Where the file system can, the file gets its name only once it
// is whole, so that a kill leaves nothing.
func stage(temp string, fill func(*os.File) error) error {
	f, err := os.OpenFile(filepath.Dir(temp), os.O_RDWR|unix.O_TMPFILE, 0o666)
	if err != nil {
		return stageNamed(temp, fill)
	}
	if err = fill(f); err == nil {
		if unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", f.Fd()), unix.AT_FDCWD, temp, unix.AT_SYMLINK_FOLLOW) != nil {
			err = stageCopy(temp, f) // a sandbox may lack /proc, or forbid links
		}
	}
	return errors.Join(err, f.Close())
}

func stageCopy(temp string, from *os.File) error {
	info, err := from.Stat()
	if err != nil {
		return err
	}
	return stageNamed(temp, func(f *os.File) error {
		modeErr := f.Chmod(info.Mode().Perm())
		_, err := io.Copy(f, io.NewSectionReader(from, 0, info.Size()))
		return errors.Join(modeErr, err, f.Sync())
	})
}
