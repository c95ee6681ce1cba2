package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/spillstat/spillstat/internal/base/binfile"
)

// A block is a part that was unpacked all at once, and so is [Whole]. A library has thousands of
// them, so their memory is reused.
type block struct {
	bytes.Reader
	packed, plain []byte
	zstd          *zstd.Decoder // nil until it is needed
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// newBlock reads data, and makes room for size bytes.
func newBlock(data *io.SectionReader, size uint64, what string) (*block, error) {
	const slack = 64 // the decoders are faster if they may copy a little too far
	b := blocks.Get().(*block)
	var err error
	if b.packed, err = binfile.Read(b.packed, data, 0, uint64(data.Size()), what); err != nil {
		return nil, err
	}
	if uint64(cap(b.plain)) < size+slack {
		b.plain = make([]byte, size+size/8+slack)
	}
	b.plain = b.plain[:size]
	return b, nil
}

// Close must be called only once.
func (b *block) Close() error {
	blocks.Put(b)
	return nil
}

// maxLZ4Size is low because a block, unlike a stream, is unpacked all at once.
const maxLZ4Size = 1 << 30

func openLZ4Block(data *io.SectionReader, size uint64) (io.ReadCloser, error) {
	const bestRatio = 255
	if size > maxLZ4Size {
		return nil, fmt.Errorf("the LZ4 block is larger than the limit of %d GiB", maxLZ4Size>>30)
	} else if size > bestRatio*uint64(data.Size()) {
		return nil, errors.New("its size is not the one in the header")
	}
	b, err := newBlock(data, size, "the LZ4 block")
	if err != nil {
		return nil, err
	}
	n, err := lz4.UncompressBlock(b.packed, b.plain)
	b.Reset(b.plain[:max(n, 0)])
	return b, err
}

// openZstdBlock unpacks a part of the usual size at once, in half the time of a stream. One that
// is larger or damaged is read as a stream, which gives the errors.
func openZstdBlock(data *io.SectionReader, size uint64) (io.ReadCloser, error) {
	const mostAtOnce = 64 << 20
	if max(size, uint64(data.Size())) > mostAtOnce {
		return OpenZstd(data)
	}
	b, err := newBlock(data, size, "the zstd stream")
	if err == nil && b.zstd == nil {
		b.zstd, err = zstd.NewReader(nil, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	}
	if err != nil {
		return nil, err
	}
	plain, err := b.zstd.DecodeAll(b.packed, b.plain[:0])
	if err != nil {
		return OpenZstd(data)
	}
	b.Reset(plain)
	return b, nil
}
