package demangle

import (
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// Most kernels are a function in a few namespaces, whose template arguments are numbers and
// plain types. For those, quickShort gives the library's short name at a fraction of its cost,
// which is what wildcards and renames spend their time on. Tests hold the two equal.

var (
	builtinTypes = [128]string{
		'b': "bool", 'c': "char", 'a': "signed char", 'h': "unsigned char", 's': "short", 't': "unsigned short", 'i': "int", 'j': "unsigned int",
		'l': "long", 'm': "unsigned long", 'x': "long long", 'y': "unsigned long long", 'f': "float", 'd': "double",
	}
	literalSuffixes = map[byte]string{'i': "", 'j': "u", 'l': "l", 'm': "ul", 'x': "ll", 'y': "ull"}
)

// A quickParser consumes rest. Each method reports whether it found what it knows.
type quickParser struct {
	rest string
	out  []byte
}

// quickShort returns false for a symbol of any other shape.
func quickShort(symbol string) (string, bool) {
	var space [128]byte
	p := quickParser{rest: symbol, out: space[:0]}
	if !p.skip("_Z") {
		return "", false
	}
	nested := p.skip("N")
	for more := true; more; {
		p.skip("L")
		if !p.identifier() {
			return "", false
		}
		more = nested && (p.sees("L") || p.rest != "" && logline.IsDigit(p.rest[0]))
		if more {
			p.write("::")
		}
	}
	// These could go on with an ABI tag, a discriminator or more arguments.
	if p.sees("I") && !p.arguments() || nested && !p.skip("E") || p.sees("B") || p.sees("_") || p.sees("I") {
		return "", false
	}
	return string(p.out), true
}

func (p *quickParser) write(text string) { p.out = append(p.out, text...) }

func (p *quickParser) sees(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

func (p *quickParser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *quickParser) digits() (digits string) {
	n := 0
	for n < len(p.rest) && logline.IsDigit(p.rest[n]) {
		n++
	}
	digits, p.rest = p.rest[:n], p.rest[n:]
	return digits
}

func (p *quickParser) identifier() bool {
	digits, size := p.digits(), 0
	for i := 0; i < len(digits) && size <= len(p.rest); i++ {
		size = size*10 + int(digits[i]-'0')
	}
	if size == 0 || size > len(p.rest) || p.sees("_GLOBAL_") {
		return false
	}
	for _, c := range []byte(p.rest[:size]) {
		if c != '_' && !logline.IsDigit(c) && !logline.IsLetter(c) {
			return false
		}
	}
	p.write(p.rest[:size])
	p.rest = p.rest[size:]
	return true
}

func (p *quickParser) arguments() bool {
	p.skip("I")
	for before := "<"; p.rest != ""; before = ", " {
		p.write(before)
		switch c := p.rest[0]; {
		case p.skip("Lb0E"):
			p.write("false")
		case p.skip("Lb1E"):
			p.write("true")
		case p.skip("L"):
			if !p.literal() {
				return false
			}
		case c < 128 && builtinTypes[c] != "":
			p.write(builtinTypes[c])
			p.rest = p.rest[1:]
		case !p.identifier():
			return false
		}
		if p.skip("E") {
			p.write(">")
			return true
		}
	}
	return false
}

// literal reads a whole number, or a value of an enum.
func (p *quickParser) literal() bool {
	if p.rest == "" {
		return false
	}
	suffix, isNumber := literalSuffixes[p.rest[0]]
	if isNumber {
		p.rest = p.rest[1:]
	} else {
		p.write("(")
		if !p.identifier() {
			return false
		}
		p.write(")")
	}
	if p.skip("n") {
		p.write("-")
	}
	digits := p.digits()
	p.write(digits)
	p.write(suffix)
	return digits != "" && p.skip("E")
}
