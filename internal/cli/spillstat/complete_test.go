package spillstat

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// The script for bash builds on the package bash-completion.
const bashCompletion = "/usr/share/bash-completion/bash_completion"

// Each driver completes the line in $LINE with the shell's own machinery, and prints what it
// became. Bash has none without a terminal, so there the function is called as bash would.
var completers = map[string]string{
	"bash": `source ` + bashCompletion + `; source <(spillstat completion bash); COMP_LINE=$LINE COMP_POINT=${#LINE}
		read -ra COMP_WORDS <<<"$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); __start_spillstat 2>/dev/null
		echo "${COMPREPLY[@]:-$(complete -p spillstat | grep -q default && compgen -f "${COMP_WORDS[-1]}")}"`,
	"fish": `spillstat completion fish | source; complete -C "$LINE"`,
	"zsh": `zmodload zsh/zpty; zpty z zsh -f
		zpty -w z 'autoload compinit; compinit -u; source <(spillstat completion zsh); show() { print "<$BUFFER>" $((6*7)); }; zle -N show; bindkey ^B show; print $((5*7))'
		zpty -r z out '*35*'; zpty -wn z "$LINE"$'\t\C-b'; zpty -r z out '*> 42*'; print -r -- "${out##*<}"`,
}

func TestCompletionInRealShells(t *testing.T) {
	for shell, driver := range completers {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			program := testenv.Program(t, shell)
			_, err := os.Stat(bashCompletion)
			if shell == "bash" && err != nil && os.Getenv("CI") != "true" {
				t.Skip("bash-completion is not installed")
			}
			home := t.TempDir() // shared, so that zsh indexes its own completions only once
			for line, want := range map[string]string{
				"spillstat ign": "ignore", "spillstat ignore pru": "prune", "spillstat check --basel": "--baseline",
				"spillstat diff --format sa": "sarif", "spillstat check --min occ": "occupancy=", "spillstat scan READ": "README.md",
				"spillstat scan --sort wo": "worst", "spillstat ignore sync --prefer up": "upstream", "spillstat help ign": "ignore", "spillstat --vers": "--version",
				"spillstat diff --format=sa": "sarif", "spillstat check -o a.csv --outp": "--output", "spillstat completion z": "zsh",
			} {
				cmd := exec.CommandContext(t.Context(), program, "-c", driver)
				cmd.Dir, cmd.Env = testenv.Root(t), append(os.Environ(), "LINE="+line, "HOME="+home, "TERM=dumb")
				if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
					t.Errorf("%s: want %s, got %q (%v)", line, want, out, err)
				}
			}
		})
	}
}
