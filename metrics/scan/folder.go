package scan

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/spillstat/spillstat/internal/base/files"
)

// path reads the file, folder, pipe or device that p names.
func (s *Scanner) path(p place) result {
	f, err := os.Open(p.name)
	if err != nil {
		return p.failed(err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return p.failed(err)
	case info.IsDir():
		return s.folder(p)
	case !info.Mode().IsRegular():
		return p.stream(f)
	}
	s.total.Add(info.Size())
	return s.regular(p, f, info.Size())
}

// folder reads every regular file under a folder.
func (s *Scanner) folder(p place) result {
	files, warnings := files.Under(p.name)
	for _, file := range files {
		s.total.Add(file.Size)
	}
	ps := parts{cores: p.cores}
	ps.add(result{warnings: warnings})
	for _, file := range files {
		at := place{name: file.Path, among: true, cores: p.cores, unpacked: new(atomic.Int64)}
		ps.start(func() result {
			if file.Err != nil {
				return at.failed(file.Err)
			}
			f, err := os.Open(file.Path)
			if err != nil {
				return at.failed(err)
			}
			defer f.Close()
			return s.regular(at, f, file.Size)
		})
	}
	return p.collection(&ps, "folder")
}

func (s *Scanner) regular(p place, f io.ReaderAt, size int64) result {
	counted := &progressReader{r: f, size: size, done: &s.done}
	defer counted.advance(size)
	return p.binary(io.NewSectionReader(counted, 0, size))
}

// A progressReader adds what is read of a file to done, up to the file's size.
type progressReader struct {
	r    io.ReaderAt
	size int64
	read atomic.Int64
	done *atomic.Int64
}

func (p *progressReader) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := p.r.ReadAt(buf, offset)
	p.advance(int64(n))
	return n, err
}

func (p *progressReader) advance(n int64) {
	read := p.read.Add(n)
	p.done.Add(min(read, p.size) - min(read-n, p.size))
}
