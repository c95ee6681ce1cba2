// Package parallel spreads a loop over the cores.
package parallel

import (
	"runtime"
	"sync"
)

// Map returns f(0) to f(n-1).
func Map[T any](n int, f func(i int) T) []T {
	const leastShare = 256
	out := make([]T, n)
	share := max(leastShare, n/runtime.GOMAXPROCS(0)+1)
	var running sync.WaitGroup
	for from := 0; from < n; from += share {
		running.Go(func() {
			for i := from; i < min(from+share, n); i++ {
				out[i] = f(i)
			}
		})
	}
	running.Wait()
	return out
}
