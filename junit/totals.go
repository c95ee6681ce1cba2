package junit

import (
	"strconv"
)

type totals struct {
	Counts
	disabled int // among the skipped
	seconds  float64
}

func (t *totals) add(other totals) {
	t.addAll(other.Counts)
	t.disabled, t.seconds = t.disabled+other.disabled, t.seconds+other.seconds
}

func (s *suite) totals() (own totals) {
	for _, t := range s.kept {
		own.Counts[t.outcome] += int(t.count)
		own.seconds += t.seconds
		if t.flags.has(wasDisabled) && t.outcome == Skipped {
			own.disabled += int(t.count)
		}
	}
	return own
}

// setOn counts disabled tests apart where the element does.
func (t *totals) setOn(e *element) {
	skipped := t.Counts[Skipped]
	e.set("tests", strconv.Itoa(t.Total()))
	e.set("failures", strconv.Itoa(t.Counts[Failed]))
	e.set("errors", strconv.Itoa(t.Counts[Errored]))
	if _, apart := e.get("disabled"); apart {
		e.set("disabled", strconv.Itoa(t.disabled))
		skipped -= t.disabled
	}
	e.set("skipped", strconv.Itoa(skipped))
}
