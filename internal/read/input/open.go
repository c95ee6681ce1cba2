package input

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/container"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
)

// Open opens an input as a stream, undoing gzip or zstd, and returns its name for
// messages. An error is a [metrics.Gap].
func Open(path string, stdin io.Reader) (_ io.ReadCloser, name string, err error) {
	f, name := io.NopCloser(stdin), stdinName
	if path != Stdin {
		name = path
		f, err = os.Open(path)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, name, metrics.Gap{Input: name, Cause: "cannot open: " + pathErr.Err.Error()}
		}
	}
	buffered := bufio.NewReaderSize(&textenc.Sticky{R: f}, filekind.HeadSize)
	var plain io.Reader = buffered
	switch head, _ := buffered.Peek(filekind.HeadSize); filekind.Of(head) {
	case filekind.Gzip:
		plain, err = gzip.NewReader(buffered)
	case filekind.Zstd:
		plain, err = container.OpenZstd(buffered)
	}
	if err != nil {
		_ = f.Close() // only read
		return nil, name, metrics.Gap{Input: name, Cause: "cannot open: " + err.Error()}
	}
	return struct {
		io.Reader
		io.Closer
	}{plain, f}, name, nil
}
