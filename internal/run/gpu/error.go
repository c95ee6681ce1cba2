//go:build linux

package gpu

import (
	"fmt"
	"slices"
	"strings"
)

// A Kind is a reason for having no GPU.
type Kind string

// The kinds.
const (
	NoGPU       Kind = "no_gpu"       // none is present or visible
	NoneIdle    Kind = "none_idle"    // GPUs were read, and none is idle
	AllLocked   Kind = "all_locked"   // other jobs hold every idle one
	CannotQuery Kind = "cannot_query" // says nothing about the GPUs
)

// An Error says why no GPU was picked.
type Error struct {
	Kind    Kind
	Details []string // the devices' states, and the queries that failed

	tooSmall bool // every GPU is smaller than the memory that is asked for
}

func (e *Error) Error() string {
	text := map[Kind]string{
		NoGPU:       "no GPU is present or visible",
		NoneIdle:    "no GPU is idle",
		AllLocked:   "every idle GPU is locked by another job",
		CannotQuery: "could not query the GPUs",
	}[e.Kind]
	if len(e.Details) == 0 {
		return text
	}
	return text + ": " + strings.Join(e.Details, "; ")
}

// Status returns pick's exit status: 1 if waiting may help, 2 for [CannotQuery], and 3 for
// [NoGPU].
func (e *Error) Status() int {
	return map[Kind]int{NoneIdle: 1, AllLocked: 1, CannotQuery: 2, NoGPU: 3}[e.Kind]
}

// Hint says what the user can do.
func (e *Error) Hint() string {
	if e.tooSmall {
		return "--min-free-gib lowers the memory that is asked for"
	} else if e.Status() == 1 {
		return "--wait 10m waits for one; spillrun gpus lists them all"
	}
	return ""
}

// Refusal returns why no device can be picked, or nil if one can.
func (m *Machine) Refusal() *Error {
	has := func(states ...State) bool {
		return slices.ContainsFunc(m.Devices, func(d *Device) bool { return slices.Contains(states, d.State) })
	}
	e := &Error{Kind: NoGPU, Details: append(m.states(), m.Gaps...)}
	switch {
	case len(m.ranking()) > 0:
		return nil
	case has(Idle):
		e.Kind = AllLocked
	case has(Busy, Held, Full):
		e.Kind = NoneIdle
		e.tooSmall = !slices.ContainsFunc(m.candidates, func(d *Device) bool { return !d.isTooSmall(&m.options) })
		if !slices.ContainsFunc(m.Devices, func(d *Device) bool { return d.Activity != nil }) {
			e.Details = append(e.Details, "activity is unknown, so only VRAM was judged")
		}
	case has(Unknown) || len(m.Gaps) > 0:
		e.Kind, e.Details = CannotQuery, append(e.Details, m.Warnings...)
	}
	return e
}

// states counts the devices in each state, with the reason of the first.
func (m *Machine) states() (lines []string) {
	var firsts []*Device
	counts := map[string]int{}
	for _, d := range m.Devices {
		counts[d.Verdict()]++
		if counts[d.Verdict()] == 1 {
			firsts = append(firsts, d)
		}
	}
	for _, d := range firsts {
		line := fmt.Sprint(counts[d.Verdict()], " ", d.Verdict())
		if d.Reason != "" {
			line += " (" + d.Reason + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// Verdict returns the state, and whether the device is locked.
func (d *Device) Verdict() string {
	if d.Locked {
		return string(d.State) + " and locked"
	}
	return string(d.State)
}
