package container

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// OpenGzip decompresses r.
func OpenGzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

// maxZstdWindow is as in the zstd command, and is also the window that clang uses
// for large bundles.
const maxZstdWindow = 128 << 20

// OpenZstd decompresses r.
func OpenZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return zstdReader{d.IOReadCloser()}, nil
}

// zstdReader names the limit that the decoder only hints at.
type zstdReader struct{ io.ReadCloser }

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fmt.Errorf("the zstd stream is damaged, or its window is larger than the limit of %d MiB", maxZstdWindow>>20)
	}
	return n, err
}
