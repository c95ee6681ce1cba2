package scan

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

const (
	maxDepth      = 4
	maxZstdWindow = 128 << 20 // as in the zstd command
)

type decompressor func(io.Reader) (io.ReadCloser, error)

// decompressorFor returns nil if head starts no compressed stream.
func decompressorFor(head []byte) decompressor {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")),
		len(head) >= 4 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18": // pzstd starts with a skippable frame
		return openZstd
	}
	return nil
}

func openZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

func readCompressed(open decompressor, r io.Reader, name string, depth int) *report.Report {
	if depth == maxDepth {
		return unreadable(metrics.Gap{Input: name, Cause: fmt.Sprintf("compressed more than the limit of %d times", maxDepth)})
	}
	plain, err := open(r)
	if err != nil {
		return unreadable(metrics.Gap{Input: name, Cause: "cannot decompress: " + err.Error()})
	}
	defer plain.Close()
	return read(plain, name, depth+1)
}
