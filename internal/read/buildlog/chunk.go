package buildlog

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
)

var errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", maxLineSize>>20)

// A chunker cuts a stream into chunks of whole lines.
type chunker struct {
	r     io.Reader
	size  int
	carry []byte // read, but past the end of the last chunk
	err   error  // io.EOF at a clean end
}

// next returns the next chunk, reusing buf, and whether another may follow.
func (c *chunker) next(buf []byte) (chunk []byte, more bool) {
	buf = append(buf[:0], c.carry...)
	c.carry = c.carry[:0]
	for c.err == nil {
		buf = c.fill(buf, max(c.size, len(buf)/2))
		if bytes.IndexByte(buf, '\n') > maxLineSize {
			c.err = errLongLine
			return buf[:0], false
		}
		if c.err != nil {
			break
		}
		if end := lastLineEnd(buf); end > 0 {
			c.carry = append(c.carry, buf[end:]...)
			return buf[:end], true
		}
		if len(buf) > maxLineSize+logline.GitLabHeaderSize+1 {
			c.err = errLongLine
			return buf[:0], false
		}
	}
	return buf, false
}

// fill appends n bytes to buf, or as many as the stream has.
func (c *chunker) fill(buf []byte, n int) []byte {
	const small = 32 << 10 // many logs are, and need no whole chunk
	filled := bytes.NewBuffer(slices.Grow(buf, small))
	got, err := filled.ReadFrom(io.LimitReader(c.r, int64(n)))
	if err == nil && got < int64(n) {
		err = io.EOF
	}
	c.err = err
	return filled.Bytes()
}

// stop makes the stream end where the last chunk did.
func (c *chunker) stop() {
	c.carry, c.err = nil, io.EOF
}

// lastLineEnd returns the offset past the last line of buf that is known not to
// be continued, or 0 if there is none.
func lastLineEnd(buf []byte) int {
	seen := buf[:max(len(buf)-logline.GitLabHeaderSize, 0)]
	for end := len(seen); ; {
		i := bytes.LastIndexByte(seen[:end], '\n')
		if i < 0 {
			break
		}
		if !mayContinue(buf[i+1:]) {
			return i + 1
		}
		end = i
	}
	if bytes.IndexByte(buf, '\n') >= 0 {
		return 0
	}
	return bytes.LastIndexByte(seen, '\r') + 1 // a log whose lines end in CR alone
}

// mayContinue reports whether rest continues the line before it, or is too short to tell.
// Like the tokenizer, it looks past NUL bytes.
func mayContinue(rest []byte) bool {
	header := make([]byte, 0, logline.GitLabHeaderSize)
	for _, c := range rest {
		if c == 0 {
			continue
		}
		header = append(header, c)
		if len(header) == logline.GitLabHeaderSize {
			return logline.IsContinuation(header)
		}
	}
	return true
}
