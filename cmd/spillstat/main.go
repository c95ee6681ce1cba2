// Spillstat finds GPU kernels that spill registers.
//
// Usage:
//
//	spillstat init INPUT...         make today's build pass
//	spillstat check INPUT...        fail if a kernel breaks a limit
//	spillstat explain INPUT         show where kernels spill, and what to do
//	spillstat scan INPUT...         list kernels, or store a report
//	spillstat diff BASE HEAD        show what a change did
//	spillstat contains REPORT FIX   say whether a build has a commit
//	spillstat history ...           record commits, and show which moved what
//	spillstat ignore ...            keep the lists of accepted kernels
//	spillstat junit ...             sum up, merge and convert test reports
//
// "spillstat COMMAND --help" describes the inputs and flags, and the docs folder
// holds the manual.
//
// The exit status is 0 if all is well, 1 if a kernel or test fails, and 2 if
// spillstat cannot tell: bad usage, an unreadable input, no kernels, or a build
// that failed.
package main

import (
	"os"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/cli/spillstat"
)

func main() {
	delayFirstCollection()
	cli.OutliveReader()
	os.Exit(spillstat.Program.Main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
