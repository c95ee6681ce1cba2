// Package atomicfile replaces a file in one step, so that a failed or killed
// write leaves the old content.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes. It keeps the file's
// permissions, follows symbolic links and refuses a read-only file. Devices and
// pipes cannot be replaced, and are written directly.
func Write(path string, fill func(io.Writer) error) error {
	err := write(path, fill)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // it may name the temporary file
	}
	if err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && !old.Mode().IsRegular():
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(f, fill), f.Close())
	case exists && old.Mode().Perm()&0o222 == 0:
		return errors.New("the file is read-only")
	case exists:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}

	// Not os.CreateTemp: a new file should get the permissions of the umask.
	temp := filepath.Join(filepath.Dir(path), ".spillstat-"+rand.Text()+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if exists {
		err = f.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(err, buffered(f, fill), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	b := bufio.NewWriterSize(w, 64<<10)
	if err := fill(b); err != nil {
		return err
	}
	return b.Flush()
}
