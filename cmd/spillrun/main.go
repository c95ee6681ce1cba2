//go:build linux

// Spillrun picks an idle GPU, executes kernels and test lanes, and writes the reports
// that spillstat reads.
//
// "spillrun --help" lists the commands, and the docs folder holds the manual. It is apart
// from spillstat because it loads GPU runtimes, and so is dynamically linked.
package main

import (
	"os"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/cli/spillrun"
)

func main() {
	os.Exit(spillrun.Main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
