package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/spillstat/spillstat/internal/run/tensor"
)

func (b *builder) arg(index int, text argText) Arg {
	key := fmt.Sprintf("args.%d.", index)
	a := Arg{Name: cmp.Or(text.Name, fmt.Sprint("arg", index)), Type: tensor.Type(b.text(key+"type", text.Type))}
	starts := count(text.Fill != nil, text.Random != nil, text.File != "")
	isBuffer := starts > 0 || text.Count != nil || text.Expect != nil
	switch {
	case count(text.Value != nil, text.Local != nil, isBuffer) != 1 || starts > 1:
		b.fail(key, "%s must be a scalar with a value, local memory, or a buffer with a count and at most one of fill, random and file", a.Name)
		return a
	case text.Local != nil:
		a.Local = b.whole(key+"local", text.Local, 1, math.MaxInt32)
		return a
	}

	if text.Count != nil {
		a.Count = b.whole(key+"count", text.Count, 1, maxBufferSize)
	}
	expected, isFile := text.Expect.(string)
	if a.Type == "" || a.Type.Valid() { // a .npy file knows its type
		if text.File != "" {
			a.Start = b.dataFile(key+"file", &a, text.File)
		}
		if isFile {
			a.Expect = b.dataFile(key+"expect", &a, expected)
		}
	}
	switch {
	case !a.Type.Valid():
		b.fail(key+"type", "the type of %s must be one of %s", a.Name, tensor.Names())
	case text.Value != nil:
		a.Value = b.elements(key+"value", a.Type, text.Value)
	default:
		b.buffer(key, &a, text, index)
	}
	return a
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (b *builder) buffer(key string, a *Arg, text argText, index int) {
	if text.Fill != nil {
		a.Start = b.pattern(key+"fill", a, text.Fill)
	}
	if text.Expect != nil && a.Expect == nil {
		a.Expect = b.pattern(key+"expect", a, text.Expect)
	}
	if text.Random != nil {
		a.Start = &Data{Between: b.elements(key+"random", a.Type, text.Random...), Seed: uint64(index)}
		if len(a.Start.Between) != 2*a.Type.Size() || !a.Type.Ordered(a.Start.Between) {
			b.fail(key+"random", "random must be [least, most]")
		}
		if text.Seed != nil {
			a.Start.Seed = uint64(b.whole(key+"seed", text.Seed, 0, math.MaxInt64))
		}
	}
	if a.Count == 0 {
		b.fail(key, "%s needs a count", a.Name)
	} else if a.Count*a.Type.Size() > maxBufferSize {
		b.fail(key, "%s is larger than the limit of %d GiB", a.Name, maxBufferSize>>30)
	}
	for i, given := range []*float64{text.Absolute, text.Relative} {
		if given != nil && (*given < 0 || math.IsNaN(*given) || math.IsInf(*given, 0)) {
			b.fail(key, "atol and rtol must be finite, and not negative")
		} else if given != nil {
			*[]*float64{&a.Tolerance.Absolute, &a.Tolerance.Relative}[i] = *given
		}
	}
}

func (b *builder) elements(key string, t tensor.Type, values ...any) []byte {
	numbers := make([]any, len(values))
	for i, value := range values {
		numbers[i] = b.number(key, value)
	}
	data, err := t.Encode(numbers...)
	if err != nil {
		b.fail(key, "%v", err)
	}
	return data
}

// pattern reads one value for all elements, or a list with one for each.
func (b *builder) pattern(key string, a *Arg, value any) *Data {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	} else if a.Count == 0 || len(values) != 1 {
		b.settleCount(key, a, len(values))
	}
	return &Data{Pattern: b.elements(key, a.Type, values...)}
}

func (b *builder) dataFile(key string, a *Arg, name string) *Data {
	f, err := tensor.Inspect(b.locate(key, name), a.Type)
	if err != nil {
		b.fail(key, "%v", err)
	} else {
		a.Type = f.Type
		b.settleCount(key, a, f.Count)
	}
	return &Data{File: &f}
}

func (b *builder) settleCount(key string, a *Arg, n int) {
	a.Count = cmp.Or(a.Count, n)
	if a.Count != n {
		b.fail(key, "%s has %d elements, and this gives %d", a.Name, a.Count, n)
	}
}

// Bytes returns the content that d, which is a's Start or Expect, stands for. Nil stands for poison.
func (a *Arg) Bytes(d *Data) ([]byte, error) {
	switch {
	case d == nil:
		return bytes.Repeat(a.Type.Poison(), a.Count), nil
	case d.File != nil:
		return d.File.Read()
	case d.Between != nil:
		return a.Type.Random(a.Count, d.Between, d.Seed), nil
	}
	return bytes.Repeat(d.Pattern, a.Count*a.Type.Size()/len(d.Pattern)), nil
}
