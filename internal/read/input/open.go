package input

import (
	"io"
	"os"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// Open opens an input that is a single text, undoing any compression, and returns its name for
// messages. An error is a [metrics.Gap].
func Open(path string, stdin io.Reader) (_ io.ReadCloser, name string, err error) {
	f, name := io.NopCloser(stdin), stdinName
	if path != Stdin {
		name = path
		if f, err = os.Open(path); err != nil {
			return nil, name, metrics.Gap{Input: name, Cause: files.Failure(err).Error()}
		}
	}
	plain, err := walk.Decompress(f)
	if err != nil {
		_ = f.Close() // only read
		return nil, name, metrics.Gap{Input: name, Cause: "cannot open: " + err.Error()}
	}
	return struct {
		io.Reader
		io.Closer
	}{plain, f}, name, nil
}
