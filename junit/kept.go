package junit

import (
	"crypto/sha256"
	"strings"
)

// A merge holds every test of a suite until that ends, and one suite can be a whole run. So it keeps
// little of each, and nothing that the garbage collector must follow.

// A keptTest is what a merge needs of a test, besides its stored cases.
type keptTest struct {
	seconds float64
	count   int32 // 0 if a rerun replaced it
	last    int32 // the number of its last case in the store
	device  int32 // 0 for none, or else counted from 1 among the suite's
	outcome Outcome
	tier    uint8 // that its cases claim: 0 for none, or else counted from 1 among [Tiers]
	flags   testFlags
}

type testFlags uint8

const (
	wasDisabled testFlags = 1 << iota // its first case was
	wasFlaky
	launched // some kernel
)

func (f testFlags) has(flag testFlags) bool { return f&flag != 0 }

func (f *testFlags) set(flag testFlags, on bool) {
	*f &^= flag
	if on {
		*f |= flag
	}
}

// A testHash stands for the names of a test, which would take more memory.
type testHash [16]byte

func hashOf(names ...string) testHash {
	hash := sha256.Sum256([]byte(strings.Join(names, "\x00"))) // XML holds no NUL
	return testHash(hash[:])
}

// keptTests are those of one suite. Only kept outlasts its end.
type keptTests struct {
	kept      []keptTest
	keptIndex map[testHash]int32
	names     []testHash // of the class and name of each, for reruns; zero if it has no name
	devices   map[string]int32
}

// keep is [suite.add] for a merge. It returns the case's test and its own attempt.
func (s *suite) keep(c *testCase, forReruns bool) (*keptTest, attempt) {
	outcome, _ := s.judge(c)
	device := s.deviceNumber(c.device)
	name := hashOf(c.class, c.name)
	key := name
	i, repeated := s.keptIndex[key]
	if repeated && device != 0 && s.kept[i].device != 0 && device != s.kept[i].device {
		key = hashOf(c.class, c.name, c.device)
		i, repeated = s.keptIndex[key]
	}
	if !repeated {
		i = int32(len(s.kept))
		s.kept = append(s.kept, keptTest{count: 1, last: noCase})
		s.kept[i].flags.set(wasDisabled, c.isDisabled())
		if s.keptIndex == nil {
			s.keptIndex = map[testHash]int32{}
		}
		if c.name != "" {
			s.keptIndex[key] = i
		} else {
			name = testHash{}
		}
		if forReruns {
			s.names = append(s.names, name)
		}
	}

	t := &s.kept[i]
	t.flags.set(wasFlaky, c.flaky || repeated && s.isFlaky(t.flags.has(wasFlaky), t.outcome, outcome))
	t.outcome = max(t.outcome, outcome)
	t.seconds += max(c.seconds, 0)
	if t.device == 0 {
		t.device = device
	}
	s.listsAttempts = s.listsAttempts || c.listsAttempts
	return t, attempt{previous: t.last, outcome: outcome}
}

func (k *keptTests) deviceNumber(device string) int32 {
	if device != "" && k.devices[device] == 0 {
		if k.devices == nil {
			k.devices = map[string]int32{}
		}
		k.devices[device] = int32(len(k.devices) + 1)
	}
	return k.devices[device]
}

// shrink frees all of an ended suite that its totals and later reruns do not need.
func (s *suite) shrink() {
	for i := range s.tests {
		t := &s.tests[i]
		s.kept = append(s.kept, keptTest{seconds: max(t.Seconds, 0), count: int32(t.Count), outcome: t.Outcome})
	}
	s.keptTests = keptTests{kept: s.kept}
	s.tests, s.declared = nil, nil
}
