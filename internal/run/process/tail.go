package process

import "strings"

// A Tail is a writer that keeps the end of a command's output.
type Tail struct{ kept []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const size = 2000
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(len(t.kept)-size, 0):]
	return len(p), nil
}

func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }
