package walk

import (
	"runtime"
	"sync"
)

// cores holds a token for each goroutine that is at work. A nil one has none to spare.
type cores chan struct{}

// newCores counts the calling goroutine as at work.
func newCores() cores {
	c := make(cores, runtime.GOMAXPROCS(0))
	c <- struct{}{}
	return c
}

// parts collects the results of a container's parts in their order, though they
// are read on every core.
type parts[R any] struct {
	cores     cores
	running   sync.WaitGroup
	forked    bool
	ownsLinks bool // these are the parts of the outermost folder or archive
	results   []*Part[R]
}

// start runs read on another core if one is free, and otherwise at once.
func (ps *parts[R]) start(at Place, read func() R) {
	r := &Part[R]{Place: at}
	ps.results = append(ps.results, r)
	select {
	case ps.cores <- struct{}{}:
		ps.forked = true
		ps.running.Go(func() {
			r.Result = read()
			<-ps.cores
		})
	default:
		r.Result = read()
	}
}

func (ps *parts[R]) add(at Place, r R) { ps.results = append(ps.results, &Part[R]{at, r}) }

// wait lends the caller's core to the parts that are still running.
func (ps *parts[R]) wait() []*Part[R] {
	if ps.forked {
		<-ps.cores
		ps.running.Wait()
		ps.cores <- struct{}{}
		ps.forked = false
	}
	return ps.results
}
