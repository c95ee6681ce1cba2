// Package symbol trims kernel symbols and takes them apart cheaply, for callers that meet far
// more symbols than they can afford to demangle.
package symbol

import (
	"slices"
	"strconv"
	"strings"
)

// Trim removes what compilers add to a symbol: the kernel descriptor's ".kd", and
// the hash that relocatable code puts behind (clang) or before (nvcc) an internal one.
func Trim(symbol string) string {
	symbol = strings.TrimSuffix(symbol, ".kd")
	if rest, ok := strings.CutPrefix(symbol, "__nv_static_"); ok { // then SIZE_MODULE_SYMBOL
		digits, rest, _ := strings.Cut(rest, "_")
		if size, err := strconv.Atoi(digits); err == nil && size >= 0 && size < len(rest)-1 && rest[size] == '_' {
			return rest[size+1:]
		}
	}
	for _, tag := range [...]string{".intern", ".static"} {
		if before, hash, ok := strings.Cut(symbol, tag); ok && strings.Trim(hash, ".0123456789abcdef") == "" {
			return before
		}
	}
	return symbol
}

// Bare returns a readable name without the return type and the spaces, on which
// demanglers differ. Names are compared in this form.
func Bare(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(name, "void "), " ", "")
}

// Lead returns the identifier that a symbol's readable name starts with, or "" if
// only demangling can tell.
func Lead(symbol string) string {
	rest, ok := strings.CutPrefix(symbol, "_Z")
	rest = strings.TrimLeft(rest, "NL")
	name := strings.TrimLeft(rest, "0123456789")
	size, err := strconv.Atoi(rest[:len(rest)-len(name)])
	if !ok || err != nil || size > len(name) || strings.HasPrefix(name, "_GLOBAL__N") {
		return ""
	}
	return name[:size]
}

// Split cuts a readable name without parameters into its function and its
// template arguments.
func Split(name string) (function string, arguments []string) {
	if !strings.HasSuffix(name, ">") {
		return name, nil
	}
	depth, end := 0, len(name)-1
	for i := end; i >= 0; i-- {
		switch name[i] {
		case '>', ')', '}', ']':
			depth++
		case '<', '(', '{', '[':
			depth--
		}
		if depth == 0 || depth == 1 && name[i] == ',' {
			if argument := strings.TrimSpace(name[i+1 : end]); argument != "" {
				arguments = append(arguments, argument)
			}
			end = i
			if depth == 0 {
				slices.Reverse(arguments)
				return name[:i], arguments
			}
		}
	}
	return name, nil
}
