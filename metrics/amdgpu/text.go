package amdgpu

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/amdtext"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
)

// ReadAssembly returns the kernels of clang's assembly (-S or --save-temps), which
// may hold several modules. The metadata gives most figures, and the comments
// after each kernel give the exact VGPRs and the occupancy.
//
// An error is a [metrics.Gap] with the given name. The kernels that could be read
// are returned too.
func ReadAssembly(r io.Reader, name string) (*Code, error) {
	return readText(r, name, amdtext.NewAssembly)
}

// ReadRecords returns the kernels of an optimization record (*.opt.yaml, from
// -fsave-optimization-record). Device functions are left out. A record never
// names the target.
//
// An error is a [metrics.Gap] with the given name. The kernels that could be read
// are returned too.
func ReadRecords(r io.Reader, name string) (*Code, error) {
	return readText(r, name, amdtext.NewRecords)
}

const maxLineSize = 16 << 20

// readText reads r as a log of one dialect.
func readText(r io.Reader, name string, newReader func(*dialect.Findings) dialect.Reader) (*Code, error) {
	var found dialect.Findings
	reader := newReader(&found)
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLineSize)
	number := 1
	for ; lines.Scan(); number++ {
		reader.Take(dialect.Line{Text: logline.TrimEnd(lines.Bytes()), Number: number})
	}
	reader.Finish()

	gaps := &found.Gaps
	if err := lines.Err(); err != nil {
		cause := "cannot read further: " + err.Error()
		if errors.Is(err, bufio.ErrTooLong) {
			cause = fmt.Sprintf("the line is longer than the limit of %d MiB", maxLineSize>>20)
		}
		gaps = new(dialect.Gaps) // the others follow from this one
		gaps.Add(dialect.Unreadable, number, cause)
	}
	code := &Code{found.Kernels, found.Compilers}
	if all := gaps.All(name); len(all) > 0 {
		return code, all[0]
	}
	return code, nil
}
