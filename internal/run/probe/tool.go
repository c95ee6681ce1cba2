//go:build linux

package probe

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/render"
)

// A Tag says where a tool comes from.
type Tag string

// The tags.
const (
	FromToolchain Tag = "toolchain"
	External      Tag = "external"
	Missing       Tag = "missing"
	Found         Tag = "found" // when no toolchain is under test
)

// A Tool is a program or library that would be used. A string that is not known is empty.
type Tool struct {
	Name      string
	Path      string // with links resolved
	Version   string
	SHA256    string
	Tag       Tag
	Required  bool
	IsRuntime bool   // it launches kernels
	Reason    string // why it is missing

	command string // starts a program under the name that it was found by
}

// MarshalJSON writes null for what is unknown.
func (t Tool) MarshalJSON() ([]byte, error) {
	return jsondoc.Marshal(struct {
		Name      string  `json:"name"`
		Path      *string `json:"path"`
		Version   *string `json:"version"`
		SHA256    *string `json:"sha256"`
		Tag       Tag     `json:"tag"`
		Required  bool    `json:"required"`
		IsRuntime bool    `json:"is_runtime"`
		Reason    *string `json:"reason"`
	}{t.Name, jsondoc.OrNull(t.Path), jsondoc.OrNull(t.Version), jsondoc.OrNull(t.SHA256), t.Tag, t.Required, t.IsRuntime, jsondoc.OrNull(t.Reason)})
}

// Problem says that a required tool is missing or is not the toolchain's, or returns "".
func (t Tool) Problem() string {
	switch {
	case t.Required && t.Tag == Missing:
		return t.Name + " is missing: " + t.Reason
	case t.Required && t.Tag == External:
		return t.Name + " is not from the toolchain: it is " + t.Path
	}
	return ""
}

// WriteTable writes a line for each tool.
func WriteTable(w io.Writer, tools []Tool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "tool\torigin\tversion\tpath")
	for _, t := range tools {
		tag := string(t.Tag)
		if t.Problem() != "" {
			tag = strings.ToUpper(tag)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", render.Text(t.Name), tag, render.Text(cmp.Or(t.Version, "-")), render.Text(cmp.Or(t.Path, "-")))
	}
	return table.Flush()
}
