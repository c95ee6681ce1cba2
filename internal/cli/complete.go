package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// completeWord is the first argument with which a shell asks what can come next. So the scripts
// hold no table, and never go stale.
const completeWord = "internal-complete"

// choicesKey annotates a flag with its values.
const choicesKey = "choices"

// Choices tells completion the values of a flag.
func Choices(flags *pflag.FlagSet, name string, values ...string) {
	_ = flags.SetAnnotation(name, choicesKey, values) // it fails only for a flag that is not declared
}

// In each script, NAME is the program. With no candidate, the shell completes a file's name.
var scripts = map[string]string{
	"bash": `_NAME() {
  local line
  COMPREPLY=()
  while IFS=$'\t' read -r line _; do COMPREPLY+=("$line"); done < <(NAME WORD "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -o default -F _NAME NAME
`,
	"zsh": `#compdef NAME
_NAME() {
  local -a found
  found=(${(f)"$(NAME WORD "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("${(@)found/$'\t'/:}")
  if [[ $found[1] == *= ]]; then compadd -S '' -a found
  elif [[ -n $found ]]; then _describe NAME found
  else _files; fi
}
if [[ $funcstack[1] == _NAME ]]; then _NAME; else compdef _NAME NAME; fi
`,
	"fish": `function __NAME_candidates
    set -l current (commandline -ct)
    NAME WORD (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c NAME -f -n '__NAME_candidates | string length -q' -a '(__NAME_candidates)'
`,
}

// Completion returns the command that prints a shell's script for the program of that name.
func Completion(program string) *Command {
	return &Command{
		Name: "completion", Arguments: "bash|zsh|fish", Summary: "print a script that completes commands and flags", NoConfig: true,
		About: "Print a script that completes commands, flags and their values in a shell.",
		Examples: strings.ReplaceAll(`  source <(NAME completion bash)
  source <(NAME completion zsh)
  NAME completion fish >~/.config/fish/completions/NAME.fish`, "NAME", program),
		Setup: func(*pflag.FlagSet) Runner {
			return func(s Streams, args []string) (int, error) {
				if len(args) != 1 || scripts[args[0]] == "" {
					return 0, Usagef("name a shell: bash, zsh or fish")
				}
				_, err := strings.NewReplacer("NAME", program, " WORD ", " "+completeWord+" ").WriteString(s.Out, scripts[args[0]])
				return Fine, StdoutError(err)
			}
		},
	}
}

// complete prints what the last of words can become, each with a tab and a description.
func (p *Program) complete(w io.Writer, words []string) {
	if len(words) == 0 {
		return
	}
	// Bash cuts --flag=value in three.
	before, current := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(word string) bool { return word == "=" }), strings.TrimPrefix(words[len(words)-1], "=")
	if len(before) > 0 && before[0] == "help" {
		before = before[1:]
	}
	var offered []string
	offer := func(word, description string) {
		if strings.HasPrefix(word, current) && !slices.Contains(offered, word) {
			offered = append(offered, word)
			fmt.Fprintln(w, strings.TrimSuffix(word+"\t"+description, "\t"))
		}
	}
	if len(words) == 1 && strings.HasPrefix(current, "-") {
		offer("--help", "show the commands")
		offer("--version", "show the version")
	}
	for _, c := range p.Commands {
		name := strings.Fields(c.Name)
		n := min(len(name), len(before))
		switch {
		case !slices.Equal(name[:n], before[:n]):
		case n == len(name):
			completeWithin(c, before[n:], current, offer)
		case n == len(name)-1:
			offer(name[n], c.Summary)
		default:
			offer(name[n], "")
		}
	}
}

func completeWithin(c *Command, args []string, current string, offer func(word, description string)) {
	flags, _ := c.flags()
	var pending *pflag.Flag
	if len(args) > 0 {
		pending = flags.Lookup(strings.TrimPrefix(args[len(args)-1], "--"))
	}
	switch {
	case slices.Contains(args, "--"):
	case pending != nil && pending.NoOptDefVal == "":
		for _, value := range pending.Annotations[choicesKey] {
			offer(value, "")
		}
	case strings.HasPrefix(current, "--") && strings.Contains(current, "="): // which zsh and fish leave whole
		name, _, _ := strings.Cut(current, "=")
		completeWithin(c, []string{name}, "", func(value, _ string) { offer(name+"="+value, "") })
	case strings.HasPrefix(current, "-"):
		flags.VisitAll(func(f *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(f); !f.Hidden {
				offer("--"+f.Name, usage)
			}
		})
	case !strings.Contains(c.Arguments, " ") && strings.Contains(c.Arguments, "|"):
		for word := range strings.SplitSeq(c.Arguments, "|") {
			offer(word, "")
		}
	}
}
