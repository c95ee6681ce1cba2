// Package buildlog reads a build log in one pass: clang's remarks, the figures that other tools
// print, and the signs that the build failed.
//
// A chunker cuts the log into runs of lines. A tokenizer strips each line's decorations and parses
// clang's remarks, and an assembler makes kernels of those. Every other line goes to the dialects:
// each is one tool's form, and one row of the table in dialects.go.
//
// For each kernel clang prints a block: a name, then one figure a line, in a
// fixed order and in one of three layouts.
//
//	k.hip:8:1: remark:     VGPRs: 3 [-Rpass-analysis=kernel-resource-usage]
//	remark: k.hip:8:0:     VGPRs: 3 [-Rpass-analysis=kernel-resource-usage]
//	<unknown>:0:0:     VGPRs: 3
//
// Only the first line of a block names the kernel, and in a parallel build the
// blocks of several compilers mix. The reader gives a figure to a kernel only
// when location and order leave no choice, and otherwise keeps every candidate.
//
// Logs reach gigabytes, so the reader streams: its memory follows the number of
// kernels.
package buildlog

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

const (
	maxLineSize = 16 << 20
	maxKernels  = 10_000_000
	maxWorkers  = 4 // reading and assembling are serial, so more would only wait
	chunkSize   = 512 << 10
)

// A Log is what a build log says.
type Log struct {
	// Forms has the kernels of each form of output that gave any, clang's remarks first, in the
	// log's order. A compile that printed both remarks and assembly has its kernels in two of
	// them. Device functions are left out.
	Forms [][]metrics.Kernel
	// Allocated holds the allocator's remarks that are certainly of a kernel of the first form,
	// by the kernel's index. Unnamed holds them instead if clang's remarks name no kernel.
	Allocated map[int]*traffic.Profile
	Unnamed   Unnamed
	// Gaps lists signs that kernels or figures are missing. Having no kernels at
	// all is not one of them.
	Gaps     []metrics.Gap
	Warnings []string
	// Compilers names the device compilers, such as "clang 22.1.8", if the log has
	// CMake's identification or the output of --version.
	Compilers []string
	// HasRemarks says that some line plainly gives figures, even if no kernel
	// could be made of it. Other text can have gaps just by mentioning an error.
	HasRemarks bool
	// Compiles says that the text shows a compiler at work, and so is the log of some build.
	Compiles bool
}

// Kernels returns the kernels of all forms.
func (l *Log) Kernels() []metrics.Kernel {
	if len(l.Forms) == 1 {
		return l.Forms[0]
	}
	return slices.Concat(l.Forms...)
}

// Read reads a UTF-8 log to its end, skipping the lines of other programs. The name is used in
// messages only. The size is a hint that saves memory, and may be 0.
//
// If r fails, or the log has a line over 16 MiB or over ten million kernels,
// Read stops, and returns the kernels so far and a gap that says why.
func Read(r io.Reader, name string, size int64) *Log {
	asm := newAssembler(name, maxKernels)
	asm.chunks = int(min(size/chunkSize+1, 1<<20))
	return asm.read(&chunker{r: r, size: chunkSize}, min(runtime.GOMAXPROCS(0), maxWorkers))
}

// read runs workers that each read a chunk, tokenize it while it is in their
// cache, and feed the assembler. Two batons go round, so that reading and
// assembling happen in the log's order.
func (a *assembler) read(chunks *chunker, workers int) *Log {
	mayRead, mayAssemble := newRing(workers), newRing(workers)

	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			var (
				buf []byte
				tok tokenizer
			)
			for more := true; more; {
				mayRead.take(w)
				if a.full.Load() {
					chunks.stop()
				}
				buf, more = chunks.next(buf)
				mayRead.pass(w)

				batch := tok.tokenize(buf)

				mayAssemble.take(w)
				a.addBatch(batch)
				mayAssemble.pass(w)
			}
		})
	}
	wg.Wait()

	switch {
	case errors.Is(chunks.err, errLongLine):
		a.gaps.Add(dialect.Unreadable, a.lines+1, chunks.err.Error())
	case !errors.Is(chunks.err, io.EOF):
		a.gaps.Add(dialect.Unreadable, a.lines+1, "cannot read further: "+chunks.err.Error())
	}
	return a.finish()
}

// A ring passes one baton from worker to worker, starting with worker 0.
type ring []chan struct{}

func newRing(workers int) ring {
	r := make(ring, workers)
	for i := range r {
		r[i] = make(chan struct{}, 1)
	}
	r[0] <- struct{}{}
	return r
}

func (r ring) take(worker int) { <-r[worker] }
func (r ring) pass(worker int) { r[(worker+1)%len(r)] <- struct{}{} }
