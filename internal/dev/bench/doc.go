// Package bench holds the benchmarks that run the built spillstat beside its
// peers. docs/reference/performance.md has the command and the results.
package bench
