package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ReadAll reads r to its end, and refuses more than limit bytes, a whole number of MiB.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

// TooLarge is the error for more than limit bytes.
func TooLarge(limit int64) error {
	if limit%(1<<30) == 0 {
		return fmt.Errorf("it is larger than the limit of %d GiB", limit>>30)
	}
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}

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
