package amdgpu

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// Assembly and records are read by line, not as YAML: they reach gigabytes, are
// nearly all about something else, and come from one writer with a fixed layout.

const maxLineSize = 16 << 20

// eachLine visits the lines of r without trailing blanks, until visit returns a
// cause. The error is a [metrics.Gap].
func eachLine(r io.Reader, name string, visit func(line []byte) (cause string)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLineSize)
	number := 1
	for ; lines.Scan(); number++ {
		if cause := visit(bytes.TrimRight(lines.Bytes(), " \t\r")); cause != "" {
			return metrics.Gap{Input: name, Line: number, Cause: cause}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return metrics.Gap{Input: name, Line: number, Cause: fmt.Sprintf("the line is longer than the limit of %d MiB", maxLineSize>>20)}
	case err != nil:
		return metrics.Gap{Input: name, Line: number, Cause: "cannot read further: " + err.Error()}
	}
	return nil
}

// cutField splits "key: value", and unquotes the value.
func cutField(line []byte) (key, value string) {
	key, value, _ = strings.Cut(string(line), ":")
	return key, unquote(strings.TrimSpace(value))
}

func unquote(s string) string {
	s = strings.TrimPrefix(s, "!str ") // marks a name such as "n" as no boolean
	if len(s) >= 2 && s[0] == '\'' && s[len(s)-1] == '\'' {
		return strings.ReplaceAll(s[1:len(s)-1], "''", "'")
	}
	if plain, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return plain
	}
	return s
}

// figure returns the number or boolean that value spells. Anything else is an
// assembler expression, and so unknown.
func figure(value string) int {
	if truth := strings.EqualFold(value, "true"); truth || strings.EqualFold(value, "false") {
		return btoi(truth)
	}
	if n, err := strconv.ParseUint(value, 10, 31); err == nil {
		return int(n)
	}
	return metrics.Unknown
}
