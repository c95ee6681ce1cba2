package walk

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spillstat/spillstat/metrics"
)

// The limits leave room above real inputs: a library in a wheel in a zip archive
// is 7 deep at its code objects, and the largest ROCm libraries have about 2 GB.
const (
	maxDepth        = 16
	maxHeldSize     = 4 << 30  // of one binary that is unpacked in memory
	maxUnpackedSize = 64 << 30 // of all that is unpacked from one file
)

var (
	errTooDeep     = fmt.Errorf("containers and compression nest deeper than the limit of %d", maxDepth)
	errTooMuchData = fmt.Errorf("the file unpacks to more than the limit of %d GiB", maxUnpackedSize>>30)
)

func (p Place) tooLargeToHold() error {
	return metrics.Gap{
		Input: p.Name, Cause: fmt.Sprintf("unpacked, the binary is larger than the limit of %d GiB", maxHeldSize>>30),
		Cure: "a plain file has no such limit, so unpack it first",
	}
}

// A budget counts what one file on disk has unpacked to.
type budget struct {
	unpacked atomic.Int64
}

// claim counts bytes that are about to be unpacked.
func (b *budget) claim(size uint64) error {
	if size > maxUnpackedSize || b.unpacked.Add(int64(size)) > maxUnpackedSize {
		return errTooMuchData
	}
	return nil
}

// metered claims the bytes of a stream that does not announce its size.
func (b *budget) metered(r io.Reader) io.Reader {
	return readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		if tooMuch := b.claim(uint64(n)); tooMuch != nil {
			return n, tooMuch
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
