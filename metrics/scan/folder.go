package scan

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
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

// folder reads every regular file under a folder. It follows links to files and
// not to folders, which can lead anywhere.
func (s *Scanner) folder(p place) result {
	type file struct {
		path string
		size int64
		err  error
	}
	var files []file
	ps := parts{cores: p.cores}
	// The separator makes the walk enter a root that is itself a link.
	_ = filepath.WalkDir(p.name+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			files = append(files, file{path: filepath.Clean(path), err: err})
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, file{path: path, size: info.Size()})
			s.total.Add(info.Size())
		} else if err != nil && entry.Type().IsRegular() {
			files = append(files, file{path: path, err: err})
		} else if entry.Type()&fs.ModeSymlink != 0 && (err != nil || info.IsDir()) {
			ps.add(result{warnings: []string{path + ": passed over, because it is a link to a folder or to nothing"}})
		}
		return nil
	})

	for _, file := range files {
		at := place{name: file.path, among: true, cores: p.cores, unpacked: new(atomic.Int64)}
		ps.start(func() result {
			if file.err != nil {
				return at.failed(file.err)
			}
			f, err := os.Open(file.path)
			if err != nil {
				return at.failed(err)
			}
			defer f.Close()
			return s.regular(at, f, file.size)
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
