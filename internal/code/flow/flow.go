// Package flow builds the graph of a function's blocks, with its tree of loops.
//
// A loop is a cycle of the control-flow graph, wherever its blocks lie and however many ways lead
// into it. The loops inside it are the cycles that remain without the edges back to its header.
// A divergent loop needs nothing more, since it too branches back while any lane is active.
package flow

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// MaxDepth is the deepest nesting that is told apart. It bounds the time that damaged code takes.
const MaxDepth = 32

// A Loop is one cycle, with all that share its header.
type Loop struct {
	Header  uint64 // the address at which it is entered
	Latch   uint64 // the address of its last branch
	Depth   int    // 1 if it lies in no other
	Parent  int    // the index of the loop around it, or -1
	Blocks  []int  // in order, with those of the loops inside it
	Entered bool   // some branch is known to lead into it; none does into the one with which ptxas ends a function
}

// A Graph is the blocks and loops of one function. A block is entered only at its start, and left
// only at its end. Blocks are numbered in the order of the code, and some hold no instruction.
type Graph struct {
	Loops []Loop // each before those inside it
	// Starts has the lowest address of each block. That of a block after a branch is one more than
	// the branch's, and so is not an instruction's.
	Starts []uint64

	exits        []uint64 // the address of the branch that ends each block, or 0
	loops        []int32  // the innermost loop around each block, counted from 1
	succs, preds edges
}

// A Builder makes one graph after another in the same memory. The zero value is ready.
type Builder struct {
	Graph
	pairs  [][2]int32 // the edges
	stops  []bool     // for each block: it does not go on to the next
	blocks []int      // room for lists of blocks
	search search
}

// zeros returns n zero values, in the memory of old if they fit.
func zeros[T any](old []T, n int) []T {
	values := slices.Grow(old[:0], n)[:n]
	clear(values)
	return values
}

// edges holds a list for each block, all in one slice.
type edges struct {
	first []int32 // where each list starts, and last where they end
	to    []int
}

func (e *edges) fill(blocks int, pairs [][2]int32, from int) {
	e.first, e.to = zeros(e.first, blocks+2), zeros(e.to, len(pairs))
	for _, pair := range pairs {
		e.first[pair[from]+2]++
	}
	for i := 1; i < len(e.first); i++ {
		e.first[i] += e.first[i-1]
	}
	for _, pair := range pairs {
		next := &e.first[pair[from]+1]
		e.to[*next] = int(pair[1-from])
		*next++
	}
}

// Succs returns the blocks that can follow a block.
func (g *Graph) Succs(block int) []int {
	return g.succs.to[g.succs.first[block]:g.succs.first[block+1]]
}

// Preds returns the blocks that a block can follow.
func (g *Graph) Preds(block int) []int {
	return g.preds.to[g.preds.first[block]:g.preds.first[block+1]]
}

// New returns the graph of the function that starts at entry.
func New(entry uint64, instructions []isa.Instruction) *Graph {
	return new(*new(Builder).New(entry, instructions))
}

// New is like the function of that name. The graph is valid until the next call.
func (g *Builder) New(entry uint64, instructions []isa.Instruction) *Graph {
	starts := append(slices.Grow(g.Starts[:0], 2*len(instructions)+1), entry)
	for _, in := range instructions {
		if in.Op == isa.Branch && in.Target >= entry {
			starts = append(starts, in.Target)
		}
		if endsBlock(in) {
			starts = append(starts, in.Address+1)
		}
	}
	slices.Sort(starts)
	g.Starts = slices.Compact(starts)
	blocks := len(g.Starts)
	g.exits, g.loops, g.Loops = zeros(g.exits, blocks), zeros(g.loops, blocks), g.Loops[:0]
	g.link(entry, instructions)

	g.blocks = zeros(g.blocks, blocks)
	for i := range blocks {
		g.blocks[i] = i
	}
	g.search.reset(blocks, g.Succs)
	g.findLoops(g.spanned(g.blocks, -1), -1, 1)
	return &g.Graph
}

// link finds the edges.
func (g *Builder) link(entry uint64, instructions []isa.Instruction) {
	blocks := len(g.Starts)
	g.pairs, g.stops = slices.Grow(g.pairs[:0], blocks+len(instructions)), zeros(g.stops, blocks)
	from := 0
	for _, in := range instructions {
		if !endsBlock(in) {
			continue
		}
		for from+1 < blocks && g.Starts[from+1] <= in.Address {
			from++
		}
		g.stops[from] = !in.FallsThrough()
		if in.Op == isa.Branch && in.Target >= entry {
			g.exits[from] = in.Address
			g.pairs = append(g.pairs, [2]int32{int32(from), int32(g.BlockAt(in.Target))})
		}
	}
	for i := range int32(blocks - 1) {
		if !g.stops[i] {
			g.pairs = append(g.pairs, [2]int32{i, i + 1})
		}
	}
	g.succs.fill(blocks, g.pairs, 0)
	g.preds.fill(blocks, g.pairs, 1)
}

func endsBlock(in isa.Instruction) bool {
	return in.Op == isa.Branch || in.Op == isa.Stop || in.Op == isa.IndirectJump
}

// BlockAt returns the block around an address.
func (g *Graph) BlockAt(address uint64) int {
	i, found := slices.BinarySearch(g.Starts, address)
	if found {
		return i
	}
	return max(i-1, 0)
}

// findLoops records the cycles among some blocks, and then those inside each.
func (g *Builder) findLoops(blocks []int, parent, depth int) {
	var cycles [][]int
	g.search.run(blocks, func(component []int) {
		if len(component) > 1 || slices.Contains(g.Succs(component[0]), component[0]) {
			g.blocks = append(g.blocks, component...)
			cycle := slices.Clip(g.blocks[len(g.blocks)-len(component):])
			slices.Sort(cycle)
			cycles = append(cycles, cycle)
		}
	})
	slices.SortFunc(cycles, func(a, b []int) int { return a[0] - b[0] })
	for _, cycle := range cycles {
		loop, number := Loop{Depth: depth, Parent: parent, Blocks: cycle}, int32(len(g.Loops)+1)
		for _, b := range cycle {
			g.loops[b] = number
			loop.Latch = max(loop.Latch, g.exits[b])
		}
		// A block that nothing leads to, such as the empty one after a jump, is no way in.
		isOutside := func(b int) bool { return g.loops[b] != number && (b == 0 || len(g.Preds(b)) > 0) }
		header := slices.IndexFunc(cycle, func(b int) bool { return b == 0 || slices.ContainsFunc(g.Preds(b), isOutside) })
		loop.Entered, header = header >= 0, max(header, 0)
		loop.Header = g.Starts[cycle[header]]
		g.Loops = append(g.Loops, loop)
		if depth < MaxDepth && len(cycle) > 1 {
			g.findLoops(g.spanned(cycle, cycle[header]), int(number-1), depth+1)
		}
	}
}

// spanned returns those of some blocks over which one of them branches back. Only they can
// lie in a cycle. It leaves out one block, with the branches to it.
func (g *Builder) spanned(blocks []int, without int) []int {
	first, lowest := len(g.blocks), len(g.Starts)
	for _, b := range slices.Backward(blocks) {
		for _, to := range g.Succs(b) {
			if to <= b && to >= blocks[0] && to != without {
				lowest = min(lowest, to)
			}
		}
		if lowest <= b && b != without {
			g.blocks = append(g.blocks, b)
		}
	}
	slices.Reverse(g.blocks[first:])
	return g.blocks[first:]
}

// Dissolve takes a cycle for no loop. What it held belongs to the loop around it.
func (g *Graph) Dissolve(loop int) {
	parent, depth := g.Loops[loop].Parent, g.Loops[loop].Depth
	renumbered := func(i int) int {
		if i == loop {
			return parent
		} else if i > loop {
			return i - 1
		}
		return i
	}
	g.Loops = slices.Delete(g.Loops, loop, loop+1)
	for i := loop; i < len(g.Loops) && g.Loops[i].Depth > depth; i++ {
		g.Loops[i].Depth--
	}
	for i := range g.Loops {
		g.Loops[i].Parent = renumbered(g.Loops[i].Parent)
	}
	for block := range g.loops {
		g.loops[block] = int32(renumbered(g.LoopOf(block)) + 1)
	}
}

// LoopOf returns the index of the innermost loop around a block, or -1.
func (g *Graph) LoopOf(block int) int { return int(g.loops[block]) - 1 }

// LoopAt is like LoopOf, for an address.
func (g *Graph) LoopAt(address uint64) int { return g.LoopOf(g.BlockAt(address)) }

// DepthAt returns the number of loops around an address.
func (g *Graph) DepthAt(address uint64) int {
	if loop := g.LoopAt(address); loop >= 0 {
		return g.Loops[loop].Depth
	}
	return 0
}

// Block returns the bounds of the block around an address. The last block ends at limit.
func (g *Graph) Block(address, limit uint64) (start, end uint64) {
	i := g.BlockAt(address)
	if i+1 < len(g.Starts) {
		limit = g.Starts[i+1]
	}
	return g.Starts[i], limit
}
