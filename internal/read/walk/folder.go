package walk

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/metrics"
)

// Progress tells other goroutines how far a walk is. The zero value is ready.
type Progress struct {
	done, total atomic.Int64
}

// Bytes returns how many bytes on disk have been dealt with, of those met so far.
func (p *Progress) Bytes() (done, total int64) { return p.done.Load(), p.total.Load() }

func (p *Progress) expect(size int64) {
	if p != nil {
		p.total.Add(size)
	}
}

// path reads the file, folder, pipe or device that p names.
func (w Walker[R]) path(p Place) R {
	f, err := os.Open(p.Name)
	if err != nil {
		return w.failed(p, err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return w.failed(p, err)
	case info.IsDir():
		return w.folder(p)
	case !info.Mode().IsRegular():
		return w.stream(p, p.budget.earning(f))
	}
	w.Progress.expect(info.Size())
	return w.regular(p, f)
}

// folder reads every regular file under a folder.
func (w Walker[R]) folder(p Place) R {
	found := followed(p.Name)
	for _, file := range found {
		w.Progress.expect(file.Size)
	}
	ps := w.collect(&p)
	for _, file := range found {
		at := Place{Name: file.Path, Among: true, cores: p.cores, budget: new(budget), links: p.links}
		if file.Link == files.Followed {
			p.links.have(at.FileName())
		}
		ps.start(at, func() R { return w.file(at, file) })
	}
	return w.join(p, Folder, ps)
}

// followed lists what lies under root, and under the folders that its links lead to, each once. It
// leaves out a link that leads above root, as one to the sources does from a build folder.
func followed(root string) (found []files.File) {
	entered := []string{realFolder(root)}
	var enter func(dir string, known []string)
	enter = func(dir string, known []string) {
		for _, file := range files.Under(dir) {
			switch {
			case len(known) > 0 && isUnder(realFolder(filepath.Dir(file.Path)), known):
			case file.Link != files.ToFolder:
				found = append(found, file)
			case isUnder(realFolder(file.Path), entered), strings.HasPrefix(entered[0], realFolder(file.Path)):
			default:
				entered = append(entered, realFolder(file.Path))
				enter(file.Path, entered[:len(entered)-1])
			}
		}
	}
	enter(root, nil)
	return found
}

// realFolder returns the path of a folder without links, and with a separator at its end.
func realFolder(path string) string {
	const separator = string(filepath.Separator)
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return strings.TrimSuffix(path, separator) + separator
}

func isUnder(folder string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(folder, root) })
}

func (w Walker[R]) file(p Place, file files.File) R {
	switch {
	case file.Err != nil:
		return w.failed(p, file.Err)
	case file.Link == files.ToNothing && !strings.Contains(p.FileName(), "."): // it may have led to a folder or a program
		return w.failed(p, metrics.Gap{Input: p.Name, Cause: "it is a link to nothing", Cure: linkCure})
	case file.Link == files.ToNothing:
		return w.absent(p, "it is a link to nothing", linkCure)
	}
	f, err := os.Open(file.Path)
	if err != nil {
		return w.failed(p, err)
	}
	defer f.Close()
	return w.regular(p, f)
}

func (w Walker[R]) regular(p Place, f *os.File) R {
	info, err := f.Stat()
	if err != nil {
		return w.failed(p, err)
	}
	p.onDisk = p.Name == f.Name()
	p.budget.earn(info.Size())
	var data io.ReaderAt = f
	if w.Progress != nil && p.onDisk {
		counted := &progressReader{r: f, size: info.Size(), done: &w.Progress.done}
		defer counted.advance(info.Size())
		data = counted
	}
	return lend(p, fileLoan(f.Name(), info), io.NewSectionReader(data, 0, info.Size()), w.section)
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
