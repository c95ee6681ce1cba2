package report

import "github.com/spillstat/spillstat/internal/base/parallel"

// A pile collects values in blocks. A slice that grows to millions would copy each of them five
// times, and leave as much garbage.
type pile[T any] struct {
	full  [][]T
	open  []T
	count int
}

func (p *pile[T]) add(value T) {
	const blockSize = 4096
	if len(p.open) == blockSize {
		p.full, p.open = append(p.full, p.open), make([]T, 0, blockSize)
	}
	p.open = append(p.open, value)
	p.count++
}

// joined returns nil for an empty pile.
func (p *pile[T]) joined() []T { return parallel.Concat(append(p.full, p.open)) }
