package container

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/spillstat/spillstat/internal/base/binfile"
)

const methodZlib, methodZstd = 0, 1

// compressedBundle fills in part from the compressed bundle that r starts with,
// and returns its size.
func compressedBundle(r *io.SectionReader, part *Part) (size uint64, err error) {
	header, err := binfile.Read(nil, r, 0, 32, "the header") // any stream is longer than the difference
	if err != nil {
		return 0, err
	}
	var start uint64
	version, method := le.Uint16(header[4:]), le.Uint16(header[6:])
	switch {
	case method != methodZlib && method != methodZstd:
		return 0, fmt.Errorf("its compression method %d is not known", method)
	case version == 1:
		start, part.Size = 20, uint64(le.Uint32(header[8:]))
		size, err = streamSize(io.NewSectionReader(r, int64(start), r.Size()-int64(start)), method, part.Size)
		size += start
	case version == 2:
		start, size, part.Size = 24, uint64(le.Uint32(header[8:])), uint64(le.Uint32(header[12:]))
	case version == 3:
		start, size, part.Size = 32, le.Uint64(header[8:]), le.Uint64(header[16:])
	default:
		return 0, fmt.Errorf("its version %d is not known; versions 1 to 3 are", version)
	}
	if err != nil {
		return 0, fmt.Errorf("the compressed data is damaged: %w", err)
	}
	if size <= start {
		return 0, errors.New("the header is damaged")
	}
	data, err := binfile.Slice(r, start, size-start, "the compressed data")
	part.Data = data
	part.Unpack = func() (plain io.ReadCloser, err error) {
		packed := bufio.NewReaderSize(fromStart(data), 64<<10)
		if method == methodZlib {
			plain, err = zlib.NewReader(packed)
		} else {
			plain, err = OpenZstd(packed)
		}
		return &hashed{plain, md5.New(), header[start-8 : start]}, err
	}
	return size, err
}

// streamSize finds where a stream ends, which version 1 does not record.
func streamSize(r *io.SectionReader, method uint16, plainSize uint64) (uint64, error) {
	if method == methodZstd {
		return zstdFrameSize(r)
	}
	buffered := bufio.NewReader(r)
	plain, err := zlib.NewReader(buffered)
	if err != nil {
		return 0, err
	}
	if n, err := io.Copy(io.Discard, io.LimitReader(plain, int64(plainSize)+1)); err != nil {
		return 0, err
	} else if uint64(n) != plainSize {
		return 0, errors.New("its size is not the one in the header")
	}
	position, err := r.Seek(0, io.SeekCurrent)
	return uint64(position) - uint64(buffered.Buffered()), err
}

// zstdFrameSize steps over the blocks of one frame (RFC 8878, section 3.1.1).
func zstdFrameSize(r *io.SectionReader) (uint64, error) {
	buf, err := binfile.Read(nil, r, 0, min(zstd.HeaderMaxSize, uint64(r.Size())), "the frame")
	if err != nil {
		return 0, err
	}
	var header zstd.Header
	if err := header.Decode(buf); err != nil {
		return 0, err
	}
	size := uint64(header.HeaderSize)
	for last := false; !last; {
		if buf, err = binfile.Read(buf, r, size, 3, "a block"); err != nil {
			return 0, err
		}
		const repeatedByte = 1
		block := uint64(buf[0]) | uint64(buf[1])<<8 | uint64(buf[2])<<16
		length := block >> 3
		if block>>1&3 == repeatedByte {
			length = 1
		}
		last = block&1 != 0
		if length == 0 && !last {
			return 0, errors.New("a block is empty") // as in a run of zeros
		}
		size += 3 + length
	}
	if header.HasCheckSum {
		size += 4
	}
	return size, nil
}

// hashed checks the start of a stream's MD5 at its end. Clang's zstd frames have
// no checksum of their own, so damage could otherwise change a figure unseen.
type hashed struct {
	io.ReadCloser
	hash hash.Hash
	want []byte
}

func (h *hashed) Read(p []byte) (int, error) {
	n, err := h.ReadCloser.Read(p)
	h.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && le.Uint64(h.want) != 0 && !bytes.HasPrefix(h.hash.Sum(nil), h.want) {
		err = errors.New("the data does not match its hash")
	}
	return n, err
}
