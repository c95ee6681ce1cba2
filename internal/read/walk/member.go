package walk

import (
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/read/container"
)

// binary reads the parts of a binary container. Those before a fault still count.
func (w Walker[R]) binary(p Place, shape Shape, list container.Lister, data *io.SectionReader) R {
	ps := parts[R]{cores: p.cores}
	err := list(data, func(part container.Part) error {
		if part.Size > maxHeldSize {
			return p.inside(part.Label).tooLargeToHold()
		}
		if err := p.budget.claim(1, part.Size); err != nil {
			return err
		}
		at := p.ofPart(part)
		if part.Kind == container.Outside && p.onDisk {
			ps.start(at, func() R { return w.outside(at, p.Name, part.Target) })
		} else {
			ps.start(at, func() R { return w.part(at, part) })
		}
		return nil
	})
	if err != nil {
		ps.add(p, w.failed(p, err))
	}
	return w.join(p, shape, &ps)
}

// indexed reads an archive that lists its files, and so can be refused before any is unpacked.
func (w Walker[R]) indexed(p Place, f *format, data *io.SectionReader) R {
	var listed []container.Part
	var size uint64
	err := f.list(data, func(part container.Part) error {
		listed = append(listed, part)
		size += min(part.Size, maxUnpackedSize+1)
		return p.budget.claim(1, 0)
	})
	if err != nil {
		return w.failed(p, f.damaged(err))
	}
	if err := p.budget.claim(0, size); err != nil {
		return w.failed(p, err)
	}

	ps := w.collect(&p)
	for _, part := range listed {
		if !files.IsTemp(part.Label) {
			at := p.ofPart(part)
			ps.start(at, func() R { return w.part(at, part) })
		}
	}
	return w.join(p, f.shape, ps)
}

// streamed reads an archive whose files come one after the other.
func (w Walker[R]) streamed(p Place, f *format, r io.Reader) R {
	ps := w.collect(&p)
	err := f.stream(r, func(part container.Part) error {
		var holes uint64 // the rest was counted in the stream
		if part.Sparse {
			holes = part.Size
		}
		if err := p.budget.claim(1, holes); err != nil {
			return err
		}
		if !files.IsTemp(part.Label) {
			at := p.ofPart(part)
			ps.add(at, w.part(at, part))
		}
		return nil
	})
	if err != nil {
		ps.add(p, w.failed(p, f.damaged(err)))
	}
	return w.join(p, f.shape, ps)
}

func (f *format) damaged(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	return fmt.Errorf("the %s is damaged or cut short: %w", f.name, err)
}

// ofPart returns the place of a part of p. Unfinished code has no name of its own.
func (p Place) ofPart(part container.Part) Place {
	if part.Kind == container.Unfinished {
		return p
	}
	p = p.inside(part.Label)
	p.Among = part.Kind != container.Device && part.Kind != container.Unit
	p.device = !p.Among
	p.Size = int64(min(part.Size, maxUnpackedSize))
	return p
}

func (w Walker[R]) part(p Place, part container.Part) R {
	read := func(p Place, data *io.SectionReader) R {
		if part.Kind == container.Unit {
			return w.binary(p, Unit, part.List, data)
		}
		return w.section(p, data)
	}
	if err := p.budget.claim(0, 0); err != nil { // another part went past a limit
		return w.failed(p, err)
	}
	switch part.Kind {
	case container.Unfinished:
		return w.Read(Item{Place: p, Kind: Unfinished, Detail: part.Label, Open: part.Open})
	case container.Link, container.Outside, container.Split:
		return w.refer(p, part)
	case container.Member:
		p.links.have(p.FileName())
	case container.Device:
		if part.Target != "" {
			p.links.have(kpackName(part.Target))
		}
	}
	if part.Unpack == nil {
		return read(p, part.Data)
	}

	if part.Kind == container.Member {
		plain, err := part.Unpack()
		if err != nil {
			return w.failed(p, fmt.Errorf("cannot unpack: %w", err))
		}
		defer plain.Close()
		return w.stream(p, plain)
	}
	var result R
	l := &loan{outer: p.loan, again: func(use func(*io.SectionReader)) error { return unpacked(part, use) }}
	if err := l.again(func(data *io.SectionReader) { result = lend(p, l, data, read) }); err != nil {
		return w.failed(p, fmt.Errorf("cannot unpack: %w", err))
	}
	return result
}

// unpacked calls use with a compressed part of a binary.
func unpacked(part container.Part, use func(*io.SectionReader)) error {
	plain, err := part.Unpack()
	if err != nil {
		return err
	}
	defer plain.Close()
	whole, ok := plain.(container.Whole)
	if !ok {
		held, release, err := binfile.Spool(io.LimitReader(plain, int64(part.Size)+1), int64(part.Size))
		if err != nil {
			return err
		}
		defer release()
		whole = held
	}
	if uint64(whole.Size()) != part.Size {
		return errors.New("its size is not the one in the header")
	}
	use(io.NewSectionReader(whole, 0, whole.Size()))
	return nil
}
