// Package junit reads the test reports of every common runner, joins them, and
// says which results exercised the toolchain.
//
// JUnit has no standard. A failure can be a child element, a status attribute, a
// skip with a certain message, or only a count on its suite. [Read] applies the rules
// that give each runner's own counts, and streams. [Merge] joins reports and loses
// nothing. [Converter] prints result rows, which are an input too:
//
//	ROCKE_RESULT|test_gemm|test_build[f16]|1|assert 3 == 4|compiler
//
// A test's [Tier] comes from a [Manifest], which the pytest [Plugin] writes, or from
// its properties and output.
package junit

import (
	"fmt"
	"slices"
	"strings"
)

// An Outcome is how a test ended. Later ones are worse.
type Outcome uint8

// The outcomes, to which none will be added. Skipped includes disabled tests and
// expected failures.
const (
	Passed Outcome = iota
	Skipped
	Errored
	Failed
)

var outcomeNames = []string{"passed", "skipped", "errored", "failed"}

// String returns the outcome's name.
func (o Outcome) String() string {
	if o > Failed {
		return fmt.Sprintf("Outcome(%d)", uint8(o))
	}
	return outcomeNames[o]
}

// IsRed reports whether o is Errored or Failed.
func (o Outcome) IsRed() bool { return o >= Errored }

// MarshalText returns the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(text []byte) error {
	i := slices.Index(outcomeNames, string(text))
	if i < 0 {
		return fmt.Errorf("%.40q is not an outcome", text)
	}
	*o = Outcome(i)
	return nil
}

// A Tier says how much a result has to do with the toolchain. The empty tier means
// that nothing was said.
type Tier string

// The tiers, strongest first.
const (
	Compiler        Tier = "compiler"         // the test exercised the toolchain
	CompilerCapable Tier = "compiler-capable" // its file's other tests did, or a child process may have
	Unmeasured      Tier = "unmeasured"       // no evidence either way
	Harness         Tier = "harness"          // the CI machinery itself
	Logic           Tier = "logic"            // nothing in its file touched the toolchain
)

// Tiers returns the tiers, strongest first.
func Tiers() []Tier { return []Tier{Compiler, CompilerCapable, Unmeasured, Harness, Logic} }

// Valid reports whether t is one of the five tiers.
func (t Tier) Valid() bool { return slices.Contains(Tiers(), t) }

// HasTiers reports whether any of the tests has evidence of its tier.
func HasTiers(tests []Test) bool {
	return slices.ContainsFunc(tests, func(t Test) bool { return t.Tier != "" && t.Tier != Unmeasured })
}

func stronger(a, b Tier) Tier {
	if !a.Valid() || b.Valid() && slices.Index(Tiers(), b) < slices.Index(Tiers(), a) {
		return b
	}
	return a
}

// A Test is one result: all the cases of one name in one suite.
type Test struct {
	Suite, Class, Name string
	Device             string // from a property named gpu, device or target; or empty

	Outcome Outcome
	Flaky   bool    // it both passed and failed
	Message string  // why it did not pass: at most its first 4 KiB
	Seconds float64 // negative if unknown
	// Count is 1, but for a suite that gives only totals. Then it is how many of its
	// tests had this outcome. Zero counts as 1.
	Count int

	Tier     Tier
	Evidence []string // sorted, such as "call:comgr"
	Kernels  []string // that it was seen to launch, mangled or not; none means unknown
}

// expectedFailure starts the message of a test that ran and failed, and that its runner reports as
// skipped because it is marked to fail.
const expectedFailure = "expected failure"

// FailsAsExpected reports whether t counts as skipped only because its failure was expected.
func (t *Test) FailsAsExpected() bool {
	return t.Outcome == Skipped && strings.HasPrefix(t.Message, expectedFailure)
}

// Title returns class and name, as a person would say them.
func (t *Test) Title() string {
	switch {
	case t.Class == "" && t.Name == "":
		return strings.TrimSpace(t.Suite + " (unnamed)")
	case t.Class == "" || t.Class == t.Name:
		return t.Name
	case t.Name == "":
		return t.Class
	}
	return t.Class + "::" + t.Name
}

// Counts holds a number of tests for each outcome.
type Counts [Failed + 1]int

// Add counts t.
func (c *Counts) Add(t *Test) { c[t.Outcome] += max(t.Count, 1) }

// Total returns the number of tests.
func (c Counts) Total() int { return c[Passed] + c[Skipped] + c.Red() }

// Red returns the number that failed or errored.
func (c Counts) Red() int { return c[Errored] + c[Failed] }

func (c *Counts) addAll(other Counts) {
	for o := range c {
		c[o] += other[o]
	}
}

// union returns the distinct strings of both, sorted.
func union(a, b []string) []string {
	if len(b) == 0 {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
