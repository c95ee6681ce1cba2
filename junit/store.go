package junit

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
)

// A caseStore holds the cases of a merge. As trees they would take several times their size in
// XML, so each is encoded once it has ended, and blocks of them are compressed.
type caseStore struct {
	places []casePlace // by the number of a case
	blocks [][]byte
	open   []byte // the block that is being filled

	cache [4]struct {
		block uint32
		data  []byte
	}
}

type casePlace struct{ block, offset uint32 }

const caseBlockSize = 32 << 10

var removedCase = casePlace{block: math.MaxUint32}

// A caseRun stands in the tree for the stored cases from and up to, but not including, to.
type caseRun struct {
	store    *caseStore
	from, to int
}

// take moves the last child of parent into the store, and returns its number.
func (s *caseStore) take(parent *element) int {
	number, last := len(s.places), len(parent.children)-1
	s.places = append(s.places, s.put(parent.children[last]))
	parent.children = slices.Delete(parent.children, last, last+1)
	if last > 0 && parent.children[last-1].run != nil {
		parent.children[last-1].run.to++
	} else {
		parent.add(&element{name: "testcase", run: &caseRun{s, number, number + 1}})
	}
	return number
}

func (s *caseStore) put(e *element) casePlace {
	place := casePlace{uint32(len(s.blocks)), uint32(len(s.open))}
	s.open = e.encode(s.open)
	if len(s.open) >= caseBlockSize {
		s.blocks = append(s.blocks, bytes.Clone(s2.Encode(nil, s.open)))
		s.open = s.open[:0]
	}
	return place
}

// get returns a copy of a case, or nil if it was removed.
func (s *caseStore) get(number int) *element {
	place := s.places[number]
	if place == removedCase {
		return nil
	}
	data := s.open
	if int(place.block) < len(s.blocks) {
		slot := &s.cache[int(place.block)%len(s.cache)]
		if slot.data == nil || slot.block != place.block {
			slot.block = place.block
			slot.data, _ = s2.Decode(slot.data[:cap(slot.data)], s.blocks[place.block]) // put encoded it
		}
		data = slot.data
	}
	d := decoder(data[place.offset:])
	return d.element()
}

// set replaces a case.
func (s *caseStore) set(number int, e *element) { s.places[number] = s.put(e) }

// remove takes a case out of the report, and returns it.
func (s *caseStore) remove(number int) *element {
	e := s.get(number)
	s.places[number] = removedCase
	return e
}

// expanded returns e's children, with the stored cases in place of their runs.
func (e *element) expanded() iter.Seq[*element] {
	return func(yield func(*element) bool) {
		for _, c := range e.children {
			if c.run == nil {
				if !yield(c) {
					return
				}
				continue
			}
			for number := c.run.from; number < c.run.to; number++ {
				stored := c.run.store.get(number)
				if stored == nil {
					continue
				}
				inheritNamespaces(stored, c)
				if !yield(stored) {
					return
				}
			}
		}
	}
}

func (e *element) encode(out []byte) []byte {
	text := func(s string) { out = append(binary.AppendUvarint(out, uint64(len(s))), s...) }
	text(e.name)
	text(e.text)
	out = binary.AppendUvarint(out, uint64(len(e.attrs)))
	for _, a := range e.attrs {
		text(a.name)
		text(a.value)
	}
	out = binary.AppendUvarint(out, uint64(len(e.children)))
	for _, c := range e.children {
		out = c.encode(out)
	}
	return out
}

// A decoder is what is left to read of encoded elements.
type decoder []byte

func (d *decoder) number() int {
	n, size := binary.Uvarint(*d)
	*d = (*d)[size:]
	return int(n)
}

func (d *decoder) text() string {
	size := d.number()
	text := string((*d)[:size])
	*d = (*d)[size:]
	return text
}

func (d *decoder) element() *element {
	e := &element{name: d.text(), text: d.text()}
	e.attrs = make([]attr, d.number())
	for i := range e.attrs {
		e.attrs[i] = attr{d.text(), d.text()}
	}
	e.children = make([]*element, d.number())
	for i := range e.children {
		e.children[i] = d.element()
	}
	return e
}
