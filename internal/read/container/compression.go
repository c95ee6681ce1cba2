package container

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

// OpenGzip decompresses r.
func OpenGzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

// OpenBzip2 decompresses r.
func OpenBzip2(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

// OpenLZ4 decompresses the frames of the lz4 command.
func OpenLZ4(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }

// maxXZDictionary is twice that of xz -9.
const maxXZDictionary = 128 << 20

// OpenXZ decompresses r.
func OpenXZ(r io.Reader) (io.ReadCloser, error) {
	plain, err := xz.NewReader(r, maxXZDictionary)
	return io.NopCloser(xzReader{plain}), namedXZLimit(err)
}

type xzReader struct{ io.Reader }

func (x xzReader) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	return n, namedXZLimit(err)
}

// namedXZLimit names the limit that the decoder only hints at.
func namedXZLimit(err error) error {
	if errors.Is(err, xz.ErrMemlimit) {
		return fmt.Errorf("the dictionary of the xz stream is larger than the limit of %d MiB", maxXZDictionary>>20)
	}
	return err
}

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
