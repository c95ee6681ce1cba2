package listedit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/internal/repo/git"
)

// A Driver is what git must be told, to merge a list by its entries.
type Driver struct {
	Repo          git.Repo
	Name, Command string
	Attribute     string // the line that gives the list to the driver
}

var (
	identifier  = regexp.MustCompile(`^\w*$`)
	globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	pathQuoter  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// DriverFor returns the driver for the list at path. set names a script's set, or is empty.
func DriverFor(path, set string) (Driver, error) {
	if !identifier.MatchString(set) {
		return Driver{}, fmt.Errorf("--set %s: this is no name of a set", set)
	}
	d := Driver{Repo: git.Repo{Dir: filepath.Dir(path), Isolated: true}, Name: "spillstat", Command: program() + " ignore merge-driver"}
	if set != "" {
		d.Name += "-" + set
		d.Command += " --set " + set
	}
	d.Command += " -- %O %A %B %P"

	folder, err := d.Repo.Prefix()
	if err != nil {
		return Driver{}, fmt.Errorf("%s is in no git checkout: %w", path, err)
	}
	pattern := "/" + globEscaper.Replace(folder+filepath.Base(path))
	if strings.ContainsAny(pattern, " \t\n\"") {
		pattern = `"` + pathQuoter.Replace(pattern) + `"`
	}
	d.Attribute = pattern + " merge=" + d.Name
	return d, nil
}

// program returns how git's shell can start spillstat.
func program() string {
	if _, err := exec.LookPath("spillstat"); err == nil {
		return "spillstat"
	}
	path, err := os.Executable()
	if err != nil {
		return "spillstat"
	}
	return strings.ReplaceAll(shellquote.Join(filepath.ToSlash(path)), "%", "%%")
}

// Install sets the driver up in the clone's own settings. Unlike a .gitattributes file, those hold
// whichever commit is checked out, as at the start of a rebase.
func (d Driver) Install() error {
	if err := d.Repo.Configure("merge."+d.Name+".driver", d.Command); err != nil {
		return err
	}
	return d.Repo.AddAttribute(d.Attribute)
}
