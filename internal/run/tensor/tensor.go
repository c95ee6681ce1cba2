// Package tensor makes, reads and compares the flat arrays that kernels work on. Elements
// are little-endian, as on every GPU.
package tensor

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// A Type is the type of an element, such as "f32".
type Type string

// Types lists them all.
var Types = []Type{"f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"}

// Valid reports whether t is one of Types.
func (t Type) Valid() bool { return slices.Contains(Types, t) }

// Size returns the bytes of one element.
func (t Type) Size() int {
	return [10]int{8: 1, 6: 2, 2: 4, 4: 8}[t[len(t)-1]-'0'] // by the last digit of its bits
}

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t[0] == 'f' || t[0] == 'b' }

// at returns the bits of an element.
func (t Type) at(data []byte, i int) uint64 {
	var word [8]byte
	size := t.Size()
	copy(word[:], data[i*size:][:size])
	return binary.LittleEndian.Uint64(word[:])
}

func (t Type) append(data []byte, bits uint64) []byte {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	return append(data, word[:t.Size()]...)
}

func (t Type) signed(bits uint64) int64 {
	spare := 64 - 8*t.Size()
	return int64(bits<<spare) >> spare
}

func (t Type) float(bits uint64) float64 {
	switch {
	case t == "f16":
		return float64(float16.Frombits(uint16(bits)).Float32())
	case t == "bf16":
		return float64(math.Float32frombits(uint32(bits) << 16))
	case t == "f32":
		return float64(math.Float32frombits(uint32(bits)))
	case t == "f64":
		return math.Float64frombits(bits)
	case t[0] == 'i':
		return float64(t.signed(bits))
	}
	return float64(bits)
}

// floatBits rounds x to a floating-point type.
func (t Type) floatBits(x float64) uint64 {
	switch t {
	case "f16":
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case "bf16":
		bits := math.Float32bits(float32(x))
		return uint64((bits + 0x7fff + bits>>16&1) >> 16) // to the nearest, and to even on a tie
	case "f32":
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (t Type) format(bits uint64) string {
	switch {
	case t == "f64":
		return strconv.FormatFloat(t.float(bits), 'g', -1, 64)
	case t.IsFloat():
		return strconv.FormatFloat(t.float(bits), 'g', -1, 32)
	case t[0] == 'i':
		return strconv.FormatInt(t.signed(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// Encode returns numbers, each an int64 or a float64, as elements. It refuses one that does
// not fit.
func (t Type) Encode(numbers ...any) (data []byte, err error) {
	for _, number := range numbers {
		n, isWhole := number.(int64)
		x, isFloat := number.(float64)
		if isWhole {
			x = float64(n)
		}
		bits, fits := uint64(n), isWhole
		switch {
		case t.IsFloat():
			bits = t.floatBits(x)
			fits = (isWhole || isFloat) && math.IsInf(t.float(bits), 0) == math.IsInf(x, 0)
		case t[0] == 'i':
			fits = fits && t.signed(bits) == n
		default:
			fits = fits && n >= 0 && bits>>(8*t.Size()) == 0
		}
		if !fits {
			return nil, fmt.Errorf("%v is no %s", number, t)
		}
		data = t.append(data, bits)
	}
	return data, nil
}

// Random returns count elements between the two in bounds, inclusive. A seed gives the same
// ones on every machine and in every release.
func (t Type) Random(count int, bounds []byte, seed uint64) []byte {
	source, low, high := rand.NewPCG(seed, 0), t.at(bounds, 0), t.at(bounds, 1)
	if t[0] == 'i' {
		low, high = uint64(t.signed(low)), uint64(t.signed(high))
	}
	data, least, most := make([]byte, 0, count*t.Size()), t.float(low), t.float(high)
	for range count {
		bits := source.Uint64()
		if t.IsFloat() {
			share := float64(bits>>11) / (1 << 53)
			bits = t.floatBits(float64(least*(1-share)) + float64(most*share)) // the conversions forbid fusing
		} else if width := high - low + 1; width != 0 {
			bits = low + bits%width
		}
		data = t.append(data, bits)
	}
	return data
}

// Ordered reports whether the two elements of bounds are finite, and the first is not above the second.
func (t Type) Ordered(bounds []byte) bool {
	low, high := t.float(t.at(bounds, 0)), t.float(t.at(bounds, 1))
	return low <= high && !math.IsInf(low, 0) && !math.IsInf(high, 0)
}

// Poison returns an element that a kernel is unlikely to write: for floats, a NaN with a payload.
func (t Type) Poison() []byte { return t.append(nil, t.poison()) }

func (t Type) poison() uint64 {
	if nan, ok := map[Type]uint64{"f16": 0x7ea5, "bf16": 0x7fe5, "f32": 0x7fe5a5a5, "f64": 0x7ffda5a5a5a5a5a5}[t]; ok {
		return nan
	}
	return 0xa5a5a5a5a5a5a5a5 >> (64 - 8*t.Size())
}

// Names lists the types for a message.
func Names() string { return strings.Trim(strings.ReplaceAll(fmt.Sprint(Types), " ", ", "), "[]") }
