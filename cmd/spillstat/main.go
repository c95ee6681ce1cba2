// Spillstat finds GPU kernels that spill registers.
//
// Usage:
//
//	spillstat check INPUT... [--ignore LIST]... [--max RULE]... [--min RULE]...
//	spillstat scan INPUT... [--sort KEY] [--top N] [--filter TEXT] [-o FILE]...
//	spillstat ignore add|prune|lint|import|sync|merge-driver ...
//	spillstat junit summary|merge|rows|plugin|rules ...
//
// Check judges every kernel of a build against limits, scan lists the kernels or
// stores them as a report, ignore keeps the lists of accepted kernels, and junit
// reads test results. "spillstat COMMAND --help" describes the inputs and flags,
// and the docs folder holds the manual.
//
// The exit status is 0 if all is well, 1 if a kernel or test fails, and 2 if
// spillstat cannot tell: bad usage, an unreadable input, no kernels, or a build
// that failed.
package main

import (
	"os"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/command"
)

func main() {
	delayFirstCollection()
	command.OutliveReader()
	os.Exit(cli.Program.Main(os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
