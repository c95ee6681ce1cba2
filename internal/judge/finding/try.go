package finding

import (
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/variant"
)

// tryCommand returns the command that seeks a cure for the kernel in a build, or "" if none can.
func (f *Finding) tryCommand(buildDir string) string {
	if buildDir == "" || !f.Scratch || variant.IsJIT(f.Kernel.Variant) {
		return ""
	}
	name := demangle.Short(f.Kernel.Name)
	if !listing.Matcher([]string{name}, nil)(f.Kernel) {
		name = f.Kernel.Name
	}
	words := []string{"spillrun", "try", name, "-p", buildDir}
	if f.Target != "" {
		words = append(words, "--target", f.Target)
	}
	return shellquote.Join(words...)
}

// TryCommands returns those of the worst kernel of each family that is shown.
func (r *Result) TryCommands(expand bool) (commands []string) {
	for _, s := range r.Sections {
		for _, family := range s.Shown(expand) {
			if command := family.Lead().Try; command != "" && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}
