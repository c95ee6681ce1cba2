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

const (
	maxXZDictionary = 128 << 20 // twice that of xz -9
	maxZstdWindow   = 128 << 20 // as in the zstd command; clang uses this window for large bundles
)

// OpenXZ decompresses r.
func OpenXZ(r io.Reader) (io.ReadCloser, error) {
	plain, err := xz.NewReader(r, maxXZDictionary)
	return limitNamer{io.NopCloser(plain)}, namedLimit(err)
}

// OpenZstd decompresses r.
func OpenZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return limitNamer{d.IOReadCloser()}, nil
}

type limitNamer struct{ io.ReadCloser }

func (l limitNamer) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	return n, namedLimit(err)
}

// namedLimit names the limit that a decoder only hints at.
func namedLimit(err error) error {
	switch {
	case errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf("the dictionary of the xz stream is larger than the limit of %d MiB", maxXZDictionary>>20)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd stream is damaged, or its window is larger than the limit of %d MiB", maxZstdWindow>>20)
	}
	return err
}
