package files

import (
	"errors"
	"fmt"
	"io/fs"
)

// Cause returns err without the operation and the path that package os puts before it, for a
// message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Failure is like [Cause], and keeps the operation: "cannot open: permission denied".
func Failure(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot %s: %w", pathErr.Op, pathErr.Err)
	}
	return err
}
