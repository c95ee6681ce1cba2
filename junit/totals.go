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
	for i := range s.tests {
		t := &s.tests[i]
		own.Counts[t.Outcome] += t.Count // 0 if a rerun replaced it
		own.seconds += max(t.Seconds, 0)
		if t.Outcome == Skipped && i < len(s.attempts) && s.attempts[i][0].disabled {
			own.disabled += t.Count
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
