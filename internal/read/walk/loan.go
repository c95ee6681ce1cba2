package walk

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// The walk closes each file, and frees what it has unpacked, once that is read. Yet a finding must
// be able to go back to its code. So readers get their bytes on a loan, which can be renewed: a file
// is opened again, and a compressed part of a binary is unpacked again, alone. A binary that came as
// a stream, such as one in a package, has no way back, and is kept instead.

// A loan is bytes that stay at the same offsets while they come and go.
type loan struct {
	outer *loan // what they lie in, or nil
	data  io.ReaderAt
	again func(use func(*io.SectionReader)) error // nil for those of a stream
	kept  atomic.Bool

	lock  sync.Mutex
	users int // of the renewal that is under way
	end   func()
}

var errNotKept = errors.New("its bytes were not kept")

func (l *loan) ReadAt(p []byte, offset int64) (int, error) {
	if l.data == nil {
		return 0, errNotKept
	}
	return l.data.ReadAt(p, offset)
}

// lend calls read with data on the loan l, and ends that unless l holds a stream that is kept.
func lend[R any](p Place, l *loan, data *io.SectionReader, read func(Place, *io.SectionReader) R) R {
	l.data, p.loan = data, l
	result := read(p, io.NewSectionReader(l, 0, data.Size()))
	if l.again != nil || !l.kept.Load() {
		l.data = nil
	}
	return result
}

// renew calls use while the bytes are there. Calls at the same time share them.
func (l *loan) renew(use func() error) error {
	if l == nil || l.again == nil {
		return use()
	}
	return l.outer.renew(func() error {
		if err := l.enter(); err != nil {
			return err
		}
		defer l.leave()
		return use()
	})
}

// enter has the first user bring the bytes back. They last as long as the call of again, which
// therefore waits in a goroutine of its own.
func (l *loan) enter() error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.users == 0 {
		ready, unused, ended := make(chan struct{}), make(chan struct{}), make(chan error)
		go func() {
			ended <- l.again(func(data *io.SectionReader) {
				l.data = data
				close(ready)
				<-unused
				l.data = nil
			})
		}()
		select {
		case err := <-ended:
			return cmp.Or(err, errNotKept)
		case <-ready:
		}
		l.end = func() {
			close(unused)
			<-ended //nolint:errcheck // the bytes were whole, or there would have been no user
		}
	}
	l.users++
	return nil
}

func (l *loan) leave() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.users--
	if l.users == 0 {
		l.end()
	}
}

// Keep must be called while an item is read. After the walk, the function that it returns calls use,
// and Code is valid during that call.
func (item *Item) Keep() (revisit func(use func() error) error) {
	for l := item.loan; l != nil; l = l.outer {
		l.kept.Store(true)
	}
	return item.loan.renew
}

// fileLoan returns the loan for an open file.
func fileLoan(path string, was os.FileInfo) *loan {
	return &loan{again: func(use func(*io.SectionReader)) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.Size() != was.Size() || !info.ModTime().Equal(was.ModTime()) {
			return errors.New("the file has changed since it was read")
		}
		use(io.NewSectionReader(f, 0, info.Size()))
		return nil
	}}
}

// A Keeper holds the streamed binaries for which [Item.Keep] was called. The zero value is ready.
type Keeper struct {
	size     atomic.Int64
	lock     sync.Mutex
	releases []func()
}

// spool is [binfile.Spool], and uses no more memory once much is kept.
func (k *Keeper) spool(r io.Reader, expected int64) (_ *io.SectionReader, release func(), _ error) {
	const mostInMemory = 128 << 20
	if k != nil && k.size.Load() > mostInMemory {
		expected = math.MaxInt64
	}
	return binfile.Spool(r, expected)
}

func (k *Keeper) keep(size int64, release func()) {
	k.size.Add(size)
	k.lock.Lock()
	defer k.lock.Unlock()
	k.releases = append(k.releases, release)
}

// Close frees what is kept.
func (k *Keeper) Close() {
	for _, release := range k.releases {
		release()
	}
	k.releases = nil
}
