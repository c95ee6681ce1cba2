// Package files lists the files under a folder, and replaces a file in one step, so that a
// failed or killed write leaves the old content.
package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// Write replaces the file at path with what fill writes. It keeps the file's
// permissions, follows symbolic links and refuses a read-only file. Devices and
// pipes cannot be replaced, and are written directly.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, Cause(err)) // the error may name the temporary file
	}
	return nil
}

// WriteBytes is like [Write], for content that is at hand.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

var tempPattern = regexp.MustCompile(`^\.spillstat-[A-Z2-7]{26,}\.tmp$`)

// IsTemp reports whether path names a write that is under way or was killed.
func IsTemp(path string) bool { return tempPattern.MatchString(filepath.Base(path)) }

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

	temp := filepath.Join(filepath.Dir(path), ".spillstat-"+rand.Text()+".tmp")
	// Not os.CreateTemp: a new file should get the permissions of the umask.
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if exists {
		err = f.Chmod(old.Mode().Perm())
	}
	err = errors.Join(err, buffered(f, fill), f.Sync(), f.Close())
	if err != nil {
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
