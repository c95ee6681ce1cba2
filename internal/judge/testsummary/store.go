package testsummary

import (
	"bufio"
	"bytes"
	"encoding/json"

	"github.com/klauspost/compress/s2"
	"github.com/spillstat/spillstat/junit"
)

// A Store holds tests as compressed JSON, which takes a tenth of the memory. A
// document gives its counts first, so it cannot be written as the tests come.
type Store struct {
	packed bytes.Buffer
	w      *s2.Writer
	count  int
}

func (s *Store) add(t *junit.Test) {
	if s.w == nil {
		s.w = s2.NewWriter(&s.packed)
	}
	line, _ := t.MarshalJSON()           // one line; a test has nothing that JSON lacks
	_, _ = s.w.Write(append(line, '\n')) // to memory
	s.count++
}

// Each returns the number of tests, and a function that returns each in turn.
func (s *Store) Each() (n int, next func() json.RawMessage) {
	if s.w != nil {
		_ = s.w.Flush()
	}
	lines := bufio.NewReader(s2.NewReader(bytes.NewReader(s.packed.Bytes())))
	return s.count, func() json.RawMessage {
		line, _ := lines.ReadBytes('\n')
		return bytes.TrimSpace(line)
	}
}
