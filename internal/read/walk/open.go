package walk

import (
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
)

// ErrNotGPUCode is the error for a part that its container calls GPU code, in no format of that.
var ErrNotGPUCode = errors.New("this should be GPU code, and is damaged or in an unknown format")

// section reads whatever data holds, by offset where its format allows.
func (w Walker[R]) section(p Place, data *io.SectionReader) R {
	if p.depth > maxDepth {
		return w.failed(p, errTooDeep)
	}
	var head [512]byte
	n, err := data.ReadAt(head[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return w.failed(p, err)
	}
	p.Size = data.Size()
	if f := formatOf(head[:n]); f.needsRandomAccess() {
		return w.byOffset(p, f, data)
	}
	return w.stream(p, data)
}

// byOffset reads data in a format that needs random access.
func (w Walker[R]) byOffset(p Place, f *format, data *io.SectionReader) (none R) {
	p.inPackage = p.inPackage || f.isPackage
	switch {
	case w.SkipBinaries && f.isBinary():
		return none
	case p.device && !f.isGPU:
		return w.failed(p, ErrNotGPUCode)
	case f.list == nil:
		return w.Read(Item{Place: p, Kind: f.kind, Code: data})
	case f.shape.HoldsFiles():
		return w.indexed(p, f, data)
	}
	return w.binary(p, f.shape, f.list, data)
}

// stream reads whatever r holds.
func (w Walker[R]) stream(p Place, r io.Reader) (none R) {
	if p.depth > maxDepth {
		return w.failed(p, errTooDeep)
	}
	raw, head, err := textenc.Peek(r)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return w.failed(p, fmt.Errorf("cannot read: %w", err))
	}
	f := formatOf(head)
	switch {
	case w.SkipBinaries && f.isBinary():
		return none
	case f.needsRandomAccess():
		return w.held(p, f, raw)
	case p.device && !f.isGPU:
		return w.failed(p, ErrNotGPUCode)
	case f.unwrap != nil:
		return w.unwrapped(p, f, raw)
	case f.stream != nil:
		return w.streamed(p, f, raw)
	case f.kind == File && textenc.LacksMark(head):
		return w.failed(p, textenc.ErrNoMark)
	case f.kind == File:
		return w.Read(Item{Place: p, Stream: raw})
	case f.kind == Failed:
		return w.failed(p, errors.New("cannot read "+f.name))
	case f.kind == PassedOver:
		return w.absent(p, "it is a "+f.name+", and not the file itself", "fetch the file with git lfs pull")
	}
	return w.Read(Item{Place: p, Kind: f.kind, Detail: f.name, Stream: raw})
}

func (w Walker[R]) unwrapped(p Place, f *format, packed io.Reader) R {
	plain, err := f.unwrap(packed)
	if err != nil {
		return w.failed(p, fmt.Errorf("cannot decompress: %w", err))
	}
	defer plain.Close()
	p.inPackage = p.inPackage || f.isPackage
	p.plain, p.depth, p.Size = filekind.Decompressed(p.FileName()), p.depth+1, 0
	return w.stream(p, p.budget.metered(plain))
}

// held reads a binary that comes as a stream.
func (w Walker[R]) held(p Place, f *format, r io.Reader) R {
	if p.Size > maxHeldSize {
		return w.failed(p, p.tooLargeToHold())
	}
	data, release, err := w.Keeper.spool(io.LimitReader(r, maxHeldSize+1), p.Size)
	if err != nil {
		return w.failed(p, fmt.Errorf("cannot unpack: %w", err))
	}
	if data.Size() > maxHeldSize {
		release()
		return w.failed(p, p.tooLargeToHold())
	}
	l := new(loan)
	result := lend(p, l, data, func(p Place, data *io.SectionReader) R { return w.byOffset(p, f, data) })
	if l.kept.Load() {
		w.Keeper.keep(data.Size(), release)
	} else {
		release()
	}
	return result
}

// Decompress returns r without its compression, if it has any. It is for an input that must be
// a single text, and so opens no archive.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	raw, head, _ := textenc.Peek(r)
	if f := formatOf(head); f.unwrap != nil {
		return f.unwrap(raw)
	}
	return io.NopCloser(raw), nil
}
