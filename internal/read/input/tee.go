package input

import "io"

// A Tee copies what is read through it. Unlike io.TeeReader it goes on reading
// when the copy fails, so that the build that feeds it is not cut off.
type Tee struct {
	r       io.Reader
	w       io.Writer
	err     error // of w
	midLine bool
}

// NewTee returns a Tee that reads r and copies to w.
func NewTee(r io.Reader, w io.Writer) *Tee { return &Tee{r: r, w: w} }

func (t *Tee) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	if n > 0 && t.err == nil {
		_, t.err = t.w.Write(p[:n])
		t.midLine = p[n-1] != '\n'
	}
	return n, err
}

// Finish copies what the reader left, ends the last line, and returns the first
// error of the copy.
func (t *Tee) Finish() error {
	_, _ = io.Copy(io.Discard, t) // a read error is in the report already
	if t.midLine && t.err == nil {
		_, t.err = io.WriteString(t.w, "\n")
	}
	return t.err
}
