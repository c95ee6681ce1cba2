// Package parallel spreads a loop over the cores.
package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Map returns f(0) to f(n-1).
func Map[T any](n int, f func(i int) T) []T {
	out := make([]T, n)
	inShares(n, func(from, to int) {
		for i := from; i < to; i++ {
			out[i] = f(i)
		}
	})
	return out
}

// Each calls do with each of some values.
func Each[T any](values []T, do func(T)) {
	inShares(len(values), func(from, to int) {
		for _, value := range values[from:to] {
			do(value)
		}
	})
}

// Jobs is like Map, for calls that take long, and some much longer than others.
func Jobs[T any](n int, f func(i int) T) []T {
	out := make([]T, n)
	var taken atomic.Int64
	var running sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		running.Go(func() {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				out[i] = f(i)
			}
		})
	}
	running.Wait()
	return out
}

// Concat joins parts, or returns nil if all are empty. Most of a large copy's time goes on
// touching new memory, which the cores can share.
func Concat[T any](parts [][]T) []T {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	if n == 0 {
		return nil
	}
	out := make([]T, n)
	inShares(n, func(from, to int) {
		start := 0
		for _, part := range parts {
			if start < to && start+len(part) > from {
				copy(out[max(start, from):to], part[max(from-start, 0):])
			}
			start += len(part)
		}
	})
	return out
}

// Sorted sorts two halves of values at once, and returns them merged.
func Sorted[T any](values []T, order func(a, b T) int) []T {
	left, right := values[:len(values)/2], values[len(values)/2:]
	var sorting sync.WaitGroup
	sorting.Go(func() { slices.SortFunc(left, order) })
	slices.SortFunc(right, order)
	sorting.Wait()

	out := make([]T, 0, len(values))
	for len(left) > 0 && len(right) > 0 {
		if order(right[0], left[0]) < 0 {
			out, right = append(out, right[0]), right[1:]
		} else {
			out, left = append(out, left[0]), left[1:]
		}
	}
	return append(append(out, left...), right...)
}

// inShares cuts the numbers below n into a run for each core, and waits for do on each.
func inShares(n int, do func(from, to int)) {
	const leastShare = 256
	share := max(leastShare, n/runtime.GOMAXPROCS(0)+1)
	var running sync.WaitGroup
	for from := 0; from < n; from += share {
		running.Go(func() { do(from, min(from+share, n)) })
	}
	running.Wait()
}
