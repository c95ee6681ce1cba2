package scan

import (
	"runtime"
	"sync"
)

// cores holds a token for each goroutine that is at work.
type cores chan struct{}

// newCores counts the calling goroutine as at work.
func newCores() cores {
	c := make(cores, runtime.GOMAXPROCS(0))
	c <- struct{}{}
	return c
}

// parts collects the results of a container's parts in their order, though they
// are read on every core.
type parts struct {
	cores   cores
	running sync.WaitGroup
	forked  bool
	results []*result
}

// start runs read on another core if one is free, and otherwise at once.
func (ps *parts) start(read func() result) {
	r := new(result)
	ps.results = append(ps.results, r)
	select {
	case ps.cores <- struct{}{}:
		ps.forked = true
		ps.running.Go(func() {
			*r = read()
			<-ps.cores
		})
	default:
		*r = read()
	}
}

func (ps *parts) add(r result) { ps.results = append(ps.results, &r) }

// wait lends the caller's core to the parts that are still running.
func (ps *parts) wait() []*result {
	if ps.forked {
		<-ps.cores
		ps.running.Wait()
		ps.cores <- struct{}{}
	}
	return ps.results
}

func joined(results []*result) (all result) {
	for _, r := range results {
		all.add(*r)
	}
	return all
}
