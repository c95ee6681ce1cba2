package container

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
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

// IsLZMA recognises the format that came before xz. It has no magic number, so this takes only
// what encoders write: their usual settings, a round dictionary, and a size that is unknown or plausible.
func IsLZMA(head []byte) bool {
	const usualSettings, headerSize, leastDictionary, mostSize = 0x5d, 13, 4096, 1 << 38
	if len(head) <= headerSize || head[0] != usualSettings || head[headerSize] != 0 {
		return false
	}
	dictionary, size := le.Uint32(head[1:]), le.Uint64(head[5:])
	isRound := dictionary >= leastDictionary && dictionary>>bits.TrailingZeros32(dictionary) <= 3
	return isRound && (size == math.MaxUint64 || size > 0 && size < mostSize)
}

// OpenLZMA decompresses r.
func OpenLZMA(r io.Reader) (io.ReadCloser, error) {
	packed := bufio.NewReader(r)
	plain, err := lzma.ReaderConfig{DictCap: maxXZDictionary}.NewReader(packed)
	if _, isTooLarge := errors.AsType[*lzma.ErrDictSize](err); isTooLarge {
		return nil, fmt.Errorf("the dictionary of the LZMA stream is larger than the limit of %d MiB", maxXZDictionary>>20)
	}
	return io.NopCloser(soleStream{plain, packed}), err
}

// A soleStream is of a format whose files cannot be joined, so what follows it would be lost.
type soleStream struct {
	plain  io.Reader
	packed *bufio.Reader
}

func (s soleStream) Read(p []byte) (int, error) {
	n, err := s.plain.Read(p)
	if errors.Is(err, io.EOF) {
		if rest, _ := s.packed.Peek(1); len(rest) > 0 {
			return n, errors.New("more data follows the compressed stream")
		}
	}
	return n, err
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
