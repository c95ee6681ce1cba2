// Package variant spells and compares the names that tell the builds of one Triton kernel apart:
//
//	warps=4 stages=2 blocks=64x64x32 types=*f16:16(3),i32(3) ir=212 code=3fa9c1
//
// A name is fields with spaces between them. All but ir, code and copy describe the configuration,
// and mostly outlast an edit of the kernel. Those three are there only where they are needed.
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
	codeField = " code="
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

// Configuration returns a name without the fields that any edit changes.
func Configuration(name string) string {
	name, _, _ = strings.Cut(withoutCopy(name), codeField)
	name, _, _ = strings.Cut(name, sizeField)
	return name
}

// Size returns the number of lines in a variant's IR, or 0 if its name does not say.
func Size(name string) int {
	_, rest, _ := strings.Cut(name, sizeField)
	digits, _, _ := strings.Cut(rest, " ")
	size, _ := strconv.Atoi(digits) // which gives 0 for anything else
	return size
}

// Listed returns what a new entry of an ignore list says of a kernel's variant, which may be nothing.
// It gives the kernel's other variants no room.
func Listed(name string) string {
	if !IsJIT(name) || strings.ContainsAny(name, "\"\r\n") {
		return ""
	}
	return strings.Replace(withoutCopy(name), sizeField+strconv.Itoa(Size(name)), "", 1)
}

func withoutCopy(name string) string {
	name, _, _ = strings.Cut(name, copyField)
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
			k.Variant = withoutCopy(k.Variant)
			id := key{k.Name, k.Target, Configuration(k.Variant)}
			alike[id] = append(alike[id], k)
		}
	}
	if len(alike) == 0 {
		return kernels
	}
	repeats := map[*metrics.Kernel]bool{}
	for id, all := range alike {
		slices.SortFunc(all, func(a, b *metrics.Kernel) int { return cmp.Or(compareUnplaced(*a, *b), metrics.Compare(a, b)) })
		var kept []*metrics.Kernel
		for i, k := range all {
			repeats[k] = i > 0 && compareUnplaced(*all[i-1], *k) == 0
			if !repeats[k] {
				kept = append(kept, k)
			}
		}
		if len(kept) == 1 {
			kept[0].Variant = id.configuration
		}
		numberCopies(kept)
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

// numberCopies marks the kernels that have the same code and other figures, as two compilers give.
func numberCopies(kernels []*metrics.Kernel) {
	seen := map[string]int{}
	for _, k := range kernels {
		seen[k.Variant]++
		if n := seen[k.Variant]; n > 1 {
			k.Variant += copyField + strconv.Itoa(n)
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
