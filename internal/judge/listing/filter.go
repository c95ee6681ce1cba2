package listing

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/metrics"
)

// Filter removes the kernels that match none of patterns, in place.
func Filter(kernels []metrics.Kernel, patterns []string, enums *demangle.Enums) []metrics.Kernel {
	matches := Matcher(patterns, enums)
	return slices.DeleteFunc(kernels, func(k metrics.Kernel) bool { return !matches(&k) })
}

// Matcher returns a test of whether a kernel matches one of patterns. A pattern
// matches part of the mangled name, the signature, the variant or the source location. In it,
// "*" stands for any text, and spaces do not count.
func Matcher(patterns []string, enums *demangle.Enums) func(*metrics.Kernel) bool {
	var split [][]string
	for _, pattern := range patterns {
		split = append(split, strings.Split(withoutSpaces(pattern), "*"))
	}
	matches := func(text string) bool {
		text = withoutSpaces(text)
		return slices.ContainsFunc(split, func(parts []string) bool { return containsInOrder(text, parts) })
	}
	return func(k *metrics.Kernel) bool {
		return matches(k.Name) || matches(k.Source) || matches(k.Variant) || matches(demangle.Full(k.Name)) || enums != nil && matches(enums.Full(k.Name))
	}
}

func withoutSpaces(s string) string { return strings.ReplaceAll(s, " ", "") }

func containsInOrder(text string, parts []string) bool {
	for _, part := range parts {
		var found bool
		_, text, found = strings.Cut(text, part)
		if !found {
			return false
		}
	}
	return true
}
