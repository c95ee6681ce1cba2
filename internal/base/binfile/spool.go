package binfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// mostInMemory is more than most code objects have.
const mostInMemory = 30 << 20

// Spool reads r to its end, and gives random access to it until release is called.
//
// An ELF file keeps its table of sections at the end, so a library inside a wheel must be held
// whole. A small one stays in memory, and a large one goes to a temporary file. The expected size
// is only a hint, and may be 0.
func Spool(r io.Reader, expected int64) (_ *io.SectionReader, release func(), _ error) {
	if expected > mostInMemory {
		return spoolToFile(r)
	}
	held := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	size, err := held.ReadFrom(io.LimitReader(r, mostInMemory+1))
	if err != nil {
		return nil, nil, err
	}
	if size > mostInMemory {
		return spoolToFile(io.MultiReader(held, r))
	}
	return io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, size), func() {}, nil
}

func spoolToFile(r io.Reader) (_ *io.SectionReader, release func(), _ error) {
	file, err := os.CreateTemp("", "spillstat-")
	if err != nil {
		// The cause is only quoted, or the error would pass for that of opening the input.
		return nil, nil, fmt.Errorf("a binary over %d MiB needs a temporary file, so set TMPDIR to a folder that can be written: %s", mostInMemory>>20, err.Error())
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; on Windows, release does it
	release = func() {
		_ = file.Close() // its content is not needed any more
		_ = os.Remove(file.Name())
	}
	size, err := io.Copy(file, r)
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, size), release, nil
}
