// Package variant spells and compares the names that tell the builds of one Triton kernel apart:
//
//	warps=4 stages=2 blocks=64x64x32 types=*f16:16(3),i32(3) ir=212 own=90ce code=3fa9c1 nth=2
//
// A name is fields with spaces between them. Those before ir describe the configuration, and mostly
// outlast an edit of the kernel. The rest are there only where several builds have one configuration.
package variant

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

const (
	sizeField = " ir="
	ownField  = " own=" // a digest of what sets it apart from the others of its size
	codeField = " code="
	rankField = " nth=" // its place in [Order]
	copyField = " copy="
)

// New returns the name of a configuration with some more fields, and the size and a digest of its code.
func New(warps, stages int, fields []string, size int, digest string) string {
	all := append([]string{"warps=" + strconv.Itoa(warps), "stages=" + strconv.Itoa(stages)}, fields...)
	return strings.Join(all, " ") + sizeField + strconv.Itoa(size) + codeField + digest
}

// IsJIT tells the names that [New] makes from those of a manifest's builds.
func IsJIT(name string) bool {
	return strings.HasPrefix(name, "warps=") && strings.Contains(name, " stages=")
}

// WithOwn adds to a name from [New] a digest of what sets it apart, if there is one.
func WithOwn(name, digest string) string {
	if digest == "" {
		return name
	}
	return strings.Replace(name, codeField, ownField+digest+codeField, 1)
}

// Configuration returns a name without the fields that any edit changes.
func Configuration(name string) string {
	name, _, _ = strings.Cut(unnumbered(name), codeField)
	name, _, _ = strings.Cut(name, sizeField)
	return name
}

// Size returns the number of lines in a variant's IR, or 0 if its name does not say.
func Size(name string) int {
	size, _ := strconv.Atoi(valueOf(name, sizeField)) // which gives 0 for anything else
	return size
}

// Own returns the digest that [WithOwn] added, or "".
func Own(name string) string { return valueOf(name, ownField) }

// Code returns what is equal for the same build of a configuration, whichever others are beside it.
func Code(name string) string { return valueOf(name, codeField) + " " + valueOf(name, copyField) }

// Order compares two builds of one configuration in a way that most edits leave as it was.
func Order(a, b string) int { return cmp.Or(Size(a)-Size(b), strings.Compare(Own(a), Own(b))) }

func valueOf(name, field string) string {
	_, rest, _ := strings.Cut(name, field)
	value, _, _ := strings.Cut(rest, " ")
	return value
}

// Listed returns what a new entry of an ignore list says of a kernel's variant, which may be nothing.
// It gives the kernel's other variants no room, and leaves out the fields that any edit changes.
func Listed(name string) string {
	if !IsJIT(name) || strings.ContainsAny(name, "\"\r\n") {
		return ""
	}
	if rank := valueOf(name, rankField); rank != "" {
		return Configuration(name) + rankField + rank
	}
	return Configuration(name)
}

// unnumbered returns a name without the fields that [Distinguish] adds.
func unnumbered(name string) string {
	name, _, _ = strings.Cut(name, copyField)
	name, _, _ = strings.Cut(name, rankField)
	return name
}

// Covers reports whether a name has every field of a wanted one. An empty one covers all.
func Covers(wanted, name string) bool {
	if wanted == "" {
		return true
	}
	has := strings.Fields(name)
	return !slices.ContainsFunc(strings.Fields(wanted), func(field string) bool { return !slices.Contains(has, field) })
}

// Distinguish gives the JIT kernels of each name and target the shortest variants that differ,
// and drops those that repeat another in code and figures. It marks those that an autotuner drops,
// and reuses the slice.
func Distinguish(kernels []metrics.Kernel) []metrics.Kernel {
	type key struct{ name, target, configuration string }
	alike := map[key][]*metrics.Kernel{}
	for i := range kernels {
		if k := &kernels[i]; IsJIT(k.Variant) {
			k.Variant = unnumbered(k.Variant)
			id := key{k.Name, k.Target, Configuration(k.Variant)}
			alike[id] = append(alike[id], k)
		}
	}
	if len(alike) == 0 {
		return kernels
	}
	repeats := map[*metrics.Kernel]bool{}
	for id, all := range alike {
		agreeOnOwn(all)
		slices.SortFunc(all, func(a, b *metrics.Kernel) int {
			return cmp.Or(Order(a.Variant, b.Variant), compareUnplaced(*a, *b), metrics.Compare(a, b))
		})
		var kept []*metrics.Kernel
		for i, k := range all {
			repeats[k] = i > 0 && compareUnplaced(*all[i-1], *k) == 0
			if !repeats[k] {
				kept = append(kept, k)
			}
		}
		if len(kept) == 1 {
			kept[0].Variant = id.configuration
		} else {
			number(kept)
		}
	}
	rest := kernels[:0]
	for i := range kernels {
		if !repeats[&kernels[i]] {
			rest = append(rest, kernels[i])
		}
	}
	markDropped(rest)
	return rest
}

func compareUnplaced(a, b metrics.Kernel) int {
	a.Source, b.Source = "", ""
	return metrics.Compare(&a, &b)
}

// agreeOnOwn gives one name to the same code, which two caches may have had beside different others.
func agreeOnOwn(kernels []*metrics.Kernel) {
	names := map[string]string{}
	for _, k := range kernels {
		if code := Code(k.Variant); names[code] == "" || Order(k.Variant, names[code]) > 0 {
			names[code] = k.Variant
		}
	}
	for _, k := range kernels {
		k.Variant = names[Code(k.Variant)]
	}
}

// number ranks the ordered builds of one configuration. It marks as copies those that have the same
// code and other figures, as two compilers give.
func number(kernels []*metrics.Kernel) {
	seen := map[string]int{}
	for _, k := range kernels {
		seen[k.Variant]++
		copies := seen[k.Variant]
		k.Variant += rankField + strconv.Itoa(len(seen))
		if copies > 1 {
			k.Variant += copyField + strconv.Itoa(copies)
		}
	}
}

var inductorName = regexp.MustCompile(`^(triton_[a-z]{3}_fused\w*)_\d+$`)

// Unnumbered returns a kernel's name without the number that torch.compile ends it with. That is
// the kernel's place in its graph, and changes when another kernel comes or goes.
func Unnumbered(kernel string) string {
	if !strings.HasPrefix(kernel, "triton_") {
		return kernel
	}
	return inductorName.ReplaceAllString(kernel, "$1")
}
