// Package remark reads build logs: the remarks of clang's
// -Rpass-analysis=kernel-resource-usage, and what other tools print of kernels:
// ptxas, nvlink, cuobjdump, llvm-readelf, IREE, OpenMP's kernel trace, and clang's
// own assembly and optimization records. One log can hold any mix of them.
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
// kernels. Package scan adds decompression and UTF-16.
package remark

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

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
	// Kernels has one entry for each block, in the log's order, with clang's
	// before those of other tools. Device functions are left out. Clang never names the
	// target, so its kernels have none.
	Kernels []metrics.Kernel
	// Forms cuts Kernels into runs, one for each form of output that gave any. A compile
	// that printed both remarks and assembly has its kernels in two of them.
	Forms [][]metrics.Kernel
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
}

// addForms appends the kernels of the other dialects to clang's.
func (l *Log) addForms(others [][]metrics.Kernel) {
	forms := append([][]metrics.Kernel{l.Kernels}, others...)
	if len(others) > 0 {
		l.Kernels = slices.Concat(forms...)
	}
	start := 0
	for _, form := range forms {
		if end := start + len(form); end > start {
			l.Forms = append(l.Forms, l.Kernels[start:end:end])
			start = end
		}
	}
}

// Read reads a UTF-8 log to its end, skipping the lines of other programs. The
// name is used in messages only.
//
// If r has a Size method, as an [io.SectionReader] has, Read needs less memory.
//
// If r fails, or the log has a line over 16 MiB or over ten million kernels,
// Read stops, and returns the kernels so far and a gap that says why.
func Read(r io.Reader, name string) *Log {
	log := read(r, name, chunkSize, min(runtime.GOMAXPROCS(0), maxWorkers))
	return &log
}

// read runs workers that each read a chunk, tokenize it while it is in their
// cache, and feed the assembler. Two batons go round, so that reading and
// assembling happen in the log's order.
func read(r io.Reader, name string, size, workers int) Log {
	chunks := chunker{r: r, size: size}
	asm := newAssembler(name, maxKernels)
	if sized, ok := r.(interface{ Size() int64 }); ok {
		asm.chunks = int(min(sized.Size()/int64(size)+1, 1<<20))
	}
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
				if asm.full.Load() {
					chunks.stop()
				}
				buf, more = chunks.next(buf)
				mayRead.pass(w)

				batch := tok.tokenize(buf)

				mayAssemble.take(w)
				asm.addBatch(batch)
				mayAssemble.pass(w)
			}
		})
	}
	wg.Wait()

	switch {
	case errors.Is(chunks.err, errLongLine):
		asm.gaps.Add(dialect.Unreadable, asm.lines+1, chunks.err.Error())
	case !errors.Is(chunks.err, io.EOF):
		asm.gaps.Add(dialect.Unreadable, asm.lines+1, "cannot read further: "+chunks.err.Error())
	}
	return asm.finish()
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
