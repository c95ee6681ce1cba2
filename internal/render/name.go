package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/metrics"
)

const ellipsis = "…"

// displayNames returns each kernel's short name, or its signature where
// overloads share that name.
func displayNames(kernels []metrics.Kernel, enums *demangle.Enums) []string {
	names, nameOf := listing.Names(len(kernels), func(i int) string { return kernels[i].Name }, enums)
	return parallel.Map(len(kernels), func(i int) string { return Text(displayName(names[nameOf[i]], kernels[i].Variant, enums)) })
}

func displayName(name listing.Name, variant string, enums *demangle.Enums) string {
	if name.Overloaded {
		name.Short = strings.TrimPrefix(enums.Full(name.Symbol), "void ")
	}
	return WithVariant(name.Short, variant)
}

// WithVariant tells apart the builds of one kernel, as in "gemm [tile=8]".
func WithVariant(name, variant string) string {
	if variant == "" {
		return name
	}
	return name + " [" + variant + "]"
}

// Shorten fits names into width so that different ones stay different.
func Shorten(names []string, width int) []string {
	templates := map[string][]string{} // the distinct names, by what precedes their arguments
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		base, _, _ := strings.Cut(name, "<")
		templates[base] = append(templates[base], name)
	}
	short := map[string]string{}
	for base, instances := range templates {
		brief := withoutSharedArguments(instances, len(base))
		for i, name := range instances {
			short[name] = fit(width, name, base, compact(name[len(base):]), brief[i])
		}
	}
	separate(short, width)

	out := make([]string, len(names))
	for i, name := range names {
		out[i] = short[name]
	}
	return out
}

// fit gives up, in this order: spaces and casts, the middle of the base, the
// arguments that all instances share, and the middle of the other arguments.
func fit(width int, name, base, arguments, brief string) string {
	if runewidth.StringWidth(name) <= width {
		return name
	}
	leastBase := min(runewidth.StringWidth(base), width/3)
	if runewidth.StringWidth(arguments) > width-leastBase {
		arguments = cutMiddle(brief, width-leastBase)
	}
	return cutMiddle(base, width-runewidth.StringWidth(arguments)) + arguments
}

var (
	padding  = strings.NewReplacer(", ", ",", "> >", ">>", listing.Anonymous, "")
	enumCast = regexp.MustCompile(`\([\w: ]+\)(-?\d)`) // as in (ggml_type)8
)

func compact(s string) string { return enumCast.ReplaceAllString(padding.Replace(s), "$1") }

// withoutSharedArguments returns what follows the base of each instance, with an
// ellipsis for each run of arguments that is the same in all.
func withoutSharedArguments(instances []string, baseSize int) []string {
	split := make([][]string, len(instances))
	for i, name := range instances {
		split[i] = strings.Split(compact(name[baseSize:]), ",")
	}
	shared := make([]bool, len(split[0]))
	for j := range shared {
		shared[j] = len(split) > 1 && !slices.ContainsFunc(split, func(args []string) bool { return j >= len(args) || args[j] != split[0][j] })
	}
	brief := make([]string, len(instances))
	for i, args := range split {
		var kept []string
		for j, arg := range args {
			switch {
			case j >= len(shared) || !shared[j]:
				kept = append(kept, arg)
			case j == 0:
				kept = append(kept, "<"+ellipsis)
			case !shared[j-1]:
				kept = append(kept, ellipsis)
			}
		}
		brief[i] = strings.Join(kept, ",")
		if strings.HasSuffix(brief[i], ellipsis) {
			brief[i] += ">"
		}
	}
	return brief
}

func cutMiddle(s string, width int) string {
	whole := runewidth.StringWidth(s)
	if whole <= width {
		return s
	}
	head := runewidth.Truncate(s, width/2, "")
	tail := width - runewidth.StringWidth(head) - runewidth.StringWidth(ellipsis)
	return head + ellipsis + runewidth.TruncateLeft(s, whole-max(tail, 0), "")
}

// separate mends the short names that came out equal. They show the place where
// their names first differ, and if that is not enough, a number.
func separate(short map[string]string, width int) {
	for _, names := range clashes(short) {
		first, last := []rune(names[0]), []rune(names[len(names)-1])
		at := 0
		for at < len(first) && at < len(last) && first[at] == last[at] {
			at++
		}
		for _, name := range names {
			if at > width/3 && short[name] != name {
				runes := []rune(name)
				head := runewidth.Truncate(name, width/3, ellipsis)
				short[name] = head + runewidth.Truncate(compact(string(runes[max(at-3, 0):])), width-runewidth.StringWidth(head), ellipsis)
			}
		}
	}
	number := 0
	for _, names := range clashes(short) {
		for _, name := range names {
			number++
			tag := fmt.Sprintf(" #%d", number)
			short[name] = runewidth.Truncate(short[name], width-len(tag), ellipsis) + tag
		}
	}
}

// clashes returns the sorted groups of names that share a short name.
func clashes(short map[string]string) [][]string {
	groups := map[string][]string{}
	for name, s := range short {
		groups[s] = append(groups[s], name)
	}
	var clashing [][]string
	for _, names := range groups {
		if len(names) > 1 {
			slices.Sort(names)
			clashing = append(clashing, names)
		}
	}
	slices.SortFunc(clashing, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return clashing
}
