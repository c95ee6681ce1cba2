package tensor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// A File is an array on disk: NumPy's .npy, or else raw elements.
type File struct {
	Path   string
	Offset int64
	Type   Type
	Count  int
}

// Inspect reads the header of a file and checks its size. t may be empty for a .npy file.
func Inspect(path string, t Type) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is no regular file")
	}
	var head []byte
	if err == nil {
		head, err = io.ReadAll(io.LimitReader(f, maxHeader))
	}
	var file File
	if err == nil {
		file, err = layout(head, info.Size(), t)
	}
	file.Path = path
	if err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Read returns the elements.
func (f File) Read() ([]byte, error) {
	data, err := os.ReadFile(f.Path)
	if err == nil && int64(len(data)) != f.Offset+int64(f.Count*f.Type.Size()) {
		err = fmt.Errorf("%s changed its size during the run", f.Path)
	}
	return data[min(f.Offset, int64(len(data))):], err
}

const (
	npyMagic  = "\x93NUMPY"
	maxHeader = 1 << 16
)

// The header is a Python dictionary. The Go libraries for .npy panic on a damaged one, and
// allocate whatever it claims.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=])([a-zA-Z])(\d{1,2})['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

func layout(head []byte, size int64, t Type) (f File, err error) {
	if !bytes.HasPrefix(head, []byte(npyMagic)) {
		switch {
		case t == "":
			return f, errors.New("it is no .npy file, so its buffer needs a type")
		case size == 0 || size%int64(t.Size()) != 0:
			return f, fmt.Errorf("its %d bytes are no whole number of %s", size, t)
		}
		return File{Type: t, Count: int(size) / t.Size()}, nil
	}
	if f, err = npyLayout(head, size); err != nil {
		return f, err
	}
	if t == "bf16" && (f.Type == "u16" || f.Type == "i16") { // NumPy has no such type
		f.Type = t
	}
	if t != "" && t != f.Type {
		return f, fmt.Errorf("it holds %s, not %s", f.Type, t)
	}
	return f, nil
}

func npyLayout(head []byte, size int64) (f File, err error) {
	const lengthOffset = 8
	errDamaged := errors.New("its .npy header is damaged, or is not of an array of numbers")
	if len(head) < lengthOffset+4 {
		return f, errDamaged
	}
	f.Offset = lengthOffset + 4 + int64(binary.LittleEndian.Uint32(head[lengthOffset:]))
	if head[len(npyMagic)] == 1 {
		f.Offset = lengthOffset + 2 + int64(binary.LittleEndian.Uint16(head[lengthOffset:]))
	}
	header := string(head[:min(f.Offset, int64(len(head)))])
	kind, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if kind == nil || order == nil || shape == nil {
		return f, errDamaged
	}
	width, _ := strconv.Atoi(kind[3])
	f.Type, f.Count = Type(strings.Replace(kind[2], "b", "u", 1)+strconv.Itoa(8*width)), 1
	if kind[2]+kind[3] == "V2" { // how the package ml_dtypes saves it
		f.Type = "bf16"
	}
	if !f.Type.Valid() || kind[1] == ">" {
		return f, fmt.Errorf("its elements are %s%s%s, and must be little-endian integers or floats", kind[1], kind[2], kind[3])
	}
	axes := 0
	for _, digits := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(digits)
		if err != nil || n == 0 || int64(n) > size/int64(f.Count) {
			return f, fmt.Errorf("its shape (%s) is empty, or more than the file holds", shape[1])
		}
		f.Count *= n
		if n > 1 {
			axes++
		}
	}
	if order[1] == "True" && axes > 1 {
		return f, errors.New("it is in Fortran order; save numpy.ascontiguousarray of it")
	}
	if want := f.Offset + int64(f.Count*width); want != size {
		return f, fmt.Errorf("its header asks for %d bytes, and it has %d", want, size)
	}
	return f, nil
}
