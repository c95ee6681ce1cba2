package metrics

import "fmt"

// A Gap is evidence that should be there and is not: a compile that failed, a
// log that was cut, a file that cannot be read. Kernels may be missing because
// of it, so results with a gap never pass.
type Gap struct {
	Input string // the file's name; empty if the gap concerns all inputs
	Line  int    // counted from 1; 0 if the gap concerns the whole input
	Cause string
	Cure  string // what the user can do; may be empty

	// Empty says that nothing is wrong but that the input gave no evidence, like a
	// library without GPU code. A stored report does not keep this.
	Empty bool
}

// Error returns "input:line: cause", leaving out what is not known.
func (g Gap) Error() string {
	switch {
	case g.Input == "":
		return g.Cause
	case g.Line == 0:
		return g.Input + ": " + g.Cause
	}
	return fmt.Sprintf("%s:%d: %s", g.Input, g.Line, g.Cause)
}
