package listedit

import (
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
)

// Import appends the entries of another list that this one lacks, with their
// comments. A symbol also gets its readable name as a comment.
func (o *Outcome) Import(from *ignorelist.List) error {
	var edit ignorelist.Edit
	present := map[string]bool{}
	for _, e := range o.After.Entries() {
		present[e.Key()+Conditions(&e)] = true
	}
	for _, e := range from.Entries() {
		if present[e.Key()+Conditions(&e)] {
			continue
		}
		present[e.Key()+Conditions(&e)] = true
		if name := e.Readable(o.Enums); !e.Quoted && name != e.Name && from.IsScript() && !strings.HasPrefix(e.Comment, name) {
			e.Comment = strings.TrimSuffix(name+": "+e.Comment, ": ")
		}
		edit.Insert = append(edit.Insert, ignorelist.Insertion{At: o.After.Len(), Entry: e})
		o.note(Added, e, "")
	}
	if err := o.apply(edit); err != nil {
		return err
	}
	after, err := o.After.WithCommentsOf(from, nil)
	if err == nil {
		o.After = after
	}
	return err
}
