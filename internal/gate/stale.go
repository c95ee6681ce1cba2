package gate

import (
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/metrics"
)

// A Stale entry of an ignore list excused nothing.
type Stale struct {
	ignorelist.Entry
	List   string
	Absent bool // no kernel has its name; otherwise they all meet the rules
}

// A ledger records what the entries of ignore lists have matched.
type ledger struct {
	lists  []*ignorelist.List
	needed []map[ignorelist.Entry]bool // for each list; false if matched but not needed
}

func newLedger(lists []*ignorelist.List) *ledger {
	l := &ledger{lists: lists}
	for range lists {
		l.needed = append(l.needed, map[ignorelist.Entry]bool{})
	}
	return l
}

// record reports whether any list names k.
func (l *ledger) record(k *metrics.Kernel, needsExcuse bool) (listed bool) {
	for i, list := range l.lists {
		for _, entry := range list.Match(k) {
			l.needed[i][entry] = l.needed[i][entry] || needsExcuse
			listed = true
		}
	}
	return listed
}

func (l *ledger) stale() []Stale {
	var stale []Stale
	for i, list := range l.lists {
		for _, entry := range list.Entries() {
			if needed, matched := l.needed[i][entry]; !needed {
				stale = append(stale, Stale{Entry: entry, List: list.Name(), Absent: !matched})
			}
		}
	}
	return stale
}
