package textenc

import "io"

// A Sticky reader repeats its first error. bufio hands an error out only once, and
// one that a Peek has met must not turn into a clean end.
type Sticky struct {
	R   io.Reader
	Err error
}

func (s *Sticky) Read(p []byte) (n int, err error) {
	if s.Err == nil {
		n, s.Err = s.R.Read(p)
	}
	return n, s.Err
}
