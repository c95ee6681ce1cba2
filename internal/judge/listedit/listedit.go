// Package listedit works out the changes of the ignore commands: from a list, and
// what a build shows of it. It writes and prints nothing.
package listedit

import (
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Evidence is a build, with the rules by which it is judged.
type Evidence struct {
	Report *report.Report
	Policy gate.Policy // its lists do not count
}

func (e *Evidence) check(list *ignorelist.List) *gate.Result {
	policy := e.Policy
	policy.Lists = []*ignorelist.List{list}
	return gate.Check(e.Report, policy)
}

// kernelsWith returns the kernels that have a finding of one of the statuses.
func kernelsWith(res *gate.Result, statuses ...rule.Status) []metrics.Kernel {
	var kernels []metrics.Kernel
	seen := map[*metrics.Kernel]bool{}
	for _, f := range res.Findings {
		if slices.Contains(statuses, f.Status) && !seen[f.Kernel] {
			kernels, seen[f.Kernel] = append(kernels, *f.Kernel), true
		}
	}
	return kernels
}

// An Action is what happened to an entry, as JSON spells it.
type Action string

// The actions, in the order in which summaries list them.
const (
	Added    Action = "added"
	Removed  Action = "removed"
	Updated  Action = "updated"
	Renamed  Action = "renamed"
	Kept     Action = "kept"
	Conflict Action = "conflict"
	Failing  Action = "failing" // a kernel with no entry that holds
)

// Actions lists them all.
var Actions = []Action{Added, Removed, Updated, Renamed, Kept, Conflict, Failing}

// A Change is one line of a summary.
type Change struct {
	Action Action
	Entry  ignorelist.Entry
	Why    string
}

// An Outcome is a list before and after a command.
type Outcome struct {
	Before, After *ignorelist.List
	Source        string // where the changes come from, or empty
	Unsure        error  // why a list that a sync leaves alone may still have drifted; or nil
	Unjudged      int    // kernels of a sync's evidence that neither pass nor fail
	Changes       []Change
	Warnings      []string
	Enums         *demangle.Enums // for names
}

// Begin returns the outcome of doing nothing to list.
func Begin(list *ignorelist.List, enums *demangle.Enums) *Outcome {
	return &Outcome{Before: list, After: list, Enums: enums}
}

func (o *Outcome) note(action Action, e ignorelist.Entry, why string) {
	o.Changes = append(o.Changes, Change{action, e, why})
}

func (o *Outcome) apply(edit ignorelist.Edit) error {
	after, err := o.After.Apply(edit)
	if err == nil {
		o.After = after
	}
	return err
}

// Changed reports whether the list's text is another.
func (o *Outcome) Changed() bool { return o.Before.String() != o.After.String() }

// Count returns how many changes have the action.
func (o *Outcome) Count(action Action) (n int) {
	for _, c := range o.Changes {
		if c.Action == action {
			n++
		}
	}
	return n
}
