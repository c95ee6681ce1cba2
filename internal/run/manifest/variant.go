package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// buildLabel rests on the case's name and on the variables that reach the compiler, and not on
// the options, which are what two runs are compared for.
func (b *builder) buildLabel(text *caseText) string {
	var parts []string
	if text.Name != "" && text.Name != text.Kernel {
		parts = append(parts, b.text("name", text.Name))
	}
	used := placeholder.FindAllString(fmt.Sprint(text.Source, " ", text.Code, text.Options), -1)
	for _, braced := range slices.Compact(slices.Sorted(slices.Values(used))) {
		name := strings.Trim(braced, "{}")
		if _, varies := text.Sweep[name].([]any); varies && !strings.Contains(text.Name, braced) && !strings.Contains(text.Kernel, braced) {
			parts = append(parts, fmt.Sprint(name, "=", b.point.values[name]))
		}
	}
	return strings.Join(parts, ",")
}

// keepBuildsThatDiffer clears the label of each kernel that its back ends build in only one way.
func keepBuildsThatDiffer(cases []Case) {
	first, differs := map[string]*Case{}, map[string]bool{}
	key := func(c *Case) string { return fmt.Sprint(c.Kernel, c.Backends) }
	for i := range cases {
		c := &cases[i]
		if other := first[key(c)]; other == nil {
			first[key(c)] = c
		} else if c.Source != other.Source || c.Code != other.Code || !slices.Equal(c.Options, other.Options) {
			differs[key(c)] = true
		}
	}
	for i := range cases {
		if c := &cases[i]; !differs[key(c)] {
			c.Variant = ""
		}
	}
}
