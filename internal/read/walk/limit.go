package walk

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spillstat/spillstat/metrics"
)

// The limits leave room above real inputs: a library in a wheel in a zip archive is 7 deep at its
// code objects, the largest ROCm libraries have about 2 GB, and a container image has some
// hundred thousand files.
const (
	maxDepth        = 16
	maxHeldSize     = 4 << 30  // of one binary that must be unpacked before it is read
	maxUnpackedSize = 64 << 30 // of all that is unpacked from one file
	maxMembers      = 2_000_000
)

// A small file gets less, or it could keep a job busy for minutes. Real members take more than
// 4 bytes each even if they are empty, and the most repetitive logs shrink about 1,000 times.
const (
	freeSize, mostExpansion     = 2 << 30, 10_000
	freeMembers, bytesPerMember = 10_000, 4
)

// A limitError says that an input is too large, and not that it is damaged.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errTooDeep     = limitError(fmt.Sprintf("containers and compression nest deeper than the limit of %d", maxDepth))
	errTooMuchData = limitError(fmt.Sprintf("the file unpacks to more than the limit of %d GiB", maxUnpackedSize>>30))
	errTooMany     = limitError(fmt.Sprintf("the file holds more than the limit of %d members", maxMembers))
	errExpands     = limitError(fmt.Sprintf("the file unpacks to more than the limit of %d GiB plus %d times its size", freeSize>>30, mostExpansion))
	errTooDense    = limitError(fmt.Sprintf("the file holds more than the limit of %d members plus one for every %d of its bytes", freeMembers, bytesPerMember))
)

func (p Place) tooLargeToHold() error {
	return metrics.Gap{
		Input: p.Name, Cause: fmt.Sprintf("unpacked, the binary is larger than the limit of %d GiB", maxHeldSize>>30),
		Cure: "a plain file has no such limit, so unpack it first",
	}
}

// A budget counts what one file on disk has unpacked to, at any depth.
type budget struct {
	stored            atomic.Int64 // its own bytes; of a stream, those read so far
	members, unpacked atomic.Int64
}

func (b *budget) earn(size int64) { b.stored.Add(size) }

// claim counts members and bytes that are about to be unpacked.
func (b *budget) claim(members int64, size uint64) error {
	members = b.members.Add(members)
	unpacked := b.unpacked.Add(int64(min(size, maxUnpackedSize+1)))
	switch stored := b.stored.Load(); {
	case unpacked > maxUnpackedSize:
		return errTooMuchData
	case members > maxMembers:
		return errTooMany
	case unpacked > freeSize+mostExpansion*stored:
		return errExpands
	case members > freeMembers+stored/bytesPerMember:
		return errTooDense
	}
	return nil
}

// earning counts the bytes of an input whose size is not known.
func (b *budget) earning(r io.Reader) io.Reader {
	return readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		b.earn(int64(n))
		return n, err
	})
}

// metered claims the bytes of a stream that does not announce its size.
func (b *budget) metered(r io.Reader) io.Reader {
	return readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		if tooMuch := b.claim(0, uint64(n)); tooMuch != nil {
			return n, tooMuch
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
