package junit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
)

// A Converter turns a report into result rows: one for each case, and a red one in
// the group "setup" for each sign that the report or its evidence is not whole.
type Converter struct {
	Group string // for cases with no class, and the start of setup rows' names; if empty, "tests"
	Flat  bool   // every case goes in Group

	Manifest      *Manifest // if not nil, every case should be in it
	ManifestError error     // why it could not be read
	Default       Tier      // for a case with no evidence; if empty, Unmeasured
	Floor         Tier      // the weakest for a case that ran

	Rules *Rules // if nil, the default ones
	// Flavor is the IR flavor of the toolchain under test. A failure that only measured
	// another flavor is then no verdict. Datalayout is text for such a row.
	Flavor, Datalayout string

	RowPrefix string // of rows in the input; if empty, DefaultRowPrefix
}

type conversion struct {
	Converter
	rows      []Row
	unjoined  int
	demoted   int // failures that were no verdict
	problems  []child
	tally     tally
	summaries Counts
}

// Rows converts the report in r. One that is cut, damaged or unreadable gives no
// case rows, only a red one that has the name in it.
func (c Converter) Rows(r io.Reader, name string) []Row {
	v := conversion{Converter: c, tally: newTally()}
	v.Group, v.Default = cmp.Or(c.Group, "tests"), cmp.Or(c.Default, Unmeasured)
	if v.Rules == nil {
		v.Rules, _ = parseRules(strings.NewReader(defaultRules)) // they are part of the program
	}
	if c.ManifestError != nil {
		v.setup("relevance-probe", c.ManifestError.Error())
	}
	if c.Manifest != nil {
		for _, problem := range c.Manifest.Problems {
			v.setup("relevance-probe", problem)
		}
	}

	before := len(v.rows)
	p := newParser()
	p.onCase, p.hasOwnTally = v.addCase, true
	notes := Reader{RowPrefix: c.RowPrefix}.parse(r, name, p, func(s *suite, _ bool) {
		v.problems = append(v.problems, s.problems...)
		v.tally.addSuite(s)
		if s.parent == nil {
			v.summaries = s.beneath
			for i := range s.tests {
				v.summaries.Add(&s.tests[i])
			}
		}
	})
	if len(notes.Gaps) > 0 {
		gap := notes.Gaps[0]
		if gap.Line > 0 {
			gap.Cause = fmt.Sprintf("line %d: %s", gap.Line, gap.Cause)
		}
		v.rows = v.rows[:before]
		v.setup("junit-parse", fmt.Sprintf("cannot parse %s: %s", name, gap.Cause))
		return v.rows
	}
	v.finish(len(v.rows) - before)
	return v.rows
}

func (v *conversion) setup(suffix, message string) {
	v.rows = append(v.rows, Row{setupGroup, v.Group + "-" + suffix, Red, message, Harness})
}

func (v *conversion) finish(cases int) {
	for _, p := range v.problems {
		v.setup("suite-error", cmp.Or(p.message, "failed"))
	}
	if cases == 0 {
		v.setup("no-testcases", "report contained no testcases")
		return
	}
	if v.Manifest != nil && v.unjoined > 0 {
		message := fmt.Sprintf("%d of %d testcases had no relevance entry", v.unjoined, cases)
		if len(v.Manifest.entries) == 0 {
			message += " (the manifest matched nothing)"
		}
		v.setup("relevance-join", message)
	}
	for _, mismatch := range v.tally.mismatches() {
		v.setup("junit-tally", mismatch)
	}
	if n := v.summaries.Red() - v.demoted; n > 0 && !slices.ContainsFunc(v.rows, func(r Row) bool { return r.Status == Red }) {
		v.setup("junit-summary", fmt.Sprintf("the runner counts %d of these tests as failed", n))
	}
}

func (v *conversion) addCase(s *suite, c *testCase) {
	s.add(c)
	v.tally.addCase(s, c)
	entry, joined := v.Manifest.lookup(c.class, c.name)
	tier := stronger(cmp.Or(entry.Tier, c.relevance(), v.Default), v.Floor)
	if len(c.kernels) > 0 {
		tier = Compiler
	}

	row := Row{Status: Green, Message: c.note, Tier: tier}
	skipped := c.first("skipped") != nil || skipsByStatus(c.status) || c.skipsByResult()
	switch {
	case c.first("failure") != nil || c.first("error") != nil || failsByStatus(c.status):
		row = v.failure(c, tier)
		if row.Status == Check {
			v.demoted++
		}
	case c.first("skipped") == nil && !skipsByStatus(c.status) && !passesByStatus(c.status):
		row.Status, row.Message = Red, "unrecognised status "+c.writtenStatus
	case len(c.children) == 1 && c.children[0].scored:
		row.Status, row.Message = Check, c.children[0].message
	case skipped:
		row = v.skip(c)
	case c.interrupted(s):
		row = Row{Status: Red, Message: "interrupted", Tier: Harness}
	}
	row.Group, row.Subtest = c.class, cmp.Or(c.name, "unnamed")
	if c.class == "" || v.Flat {
		row.Group = v.Group
	}
	v.rows = append(v.rows, row)

	// That is how pytest reports a file that yielded no tests.
	exempt := c.class == "" && (skipped || c.first("error") != nil)
	if !joined && cmp.Or(c.relevance(), Unmeasured) == Unmeasured && !exempt {
		v.unjoined++
	}
}

// interrupted recognises the case that pytest leaves when it is stopped.
func (c *testCase) interrupted(s *suite) bool {
	return !c.hasName && c.class == "" && len(c.children) == 0 && s.hasName
}

// failure returns a red row, unless every failure is the drift of another flavor.
func (v *conversion) failure(c *testCase, tier Tier) Row {
	foreign := ""
	for _, kind := range []string{"failure", "error"} {
		for _, ch := range c.children {
			if ch.kind != kind {
				continue
			}
			message := cmp.Or(ch.message, phrase.FirstLine(ch.body), "failed")
			flavor := v.foreignFlavor(message)
			if flavor == "" {
				return Row{Status: Red, Message: message, Tier: tier}
			}
			foreign = cmp.Or(foreign, flavor)
		}
	}
	if foreign == "" {
		return Row{Status: Red, Message: "failed", Tier: tier}
	}
	message := fmt.Sprintf("measured the host toolchain's %s datalayout, not the toolchain's %s, so it is no verdict on this compiler", foreign, v.Flavor)
	if v.Datalayout != "" {
		message += ". The toolchain emits: " + v.Datalayout
	}
	return Row{Status: Check, Message: message, Tier: Unmeasured}
}

func (v *conversion) foreignFlavor(message string) string {
	if v.Flavor == "" || v.Flavor == "auto" || v.Rules.drift == nil {
		return ""
	}
	if match := v.Rules.drift.FindStringSubmatch(message); match != nil && match[1] != v.Flavor {
		return match[1]
	}
	return ""
}

// skip scores the first reason that blocks, or else the first.
func (v *conversion) skip(c *testCase) (row Row) {
	for _, ch := range c.children {
		if scored := v.Rules.score(ch.reason()); scored.Status == Red {
			return scored
		} else if row.Status == "" {
			row = scored
		}
	}
	if row.Status == "" {
		row = v.Rules.score("skipped")
	}
	return row
}

// reason looks in the body if the message says nothing. For a whole module, pytest
// writes ('t.py', 1, 'Skipped: hipcc not found') there.
func (c *child) reason() string {
	body := strings.TrimSpace(c.body)
	if c.message != "" && c.message != "collection skipped" || body == "" {
		return cmp.Or(c.message, "skipped")
	}
	_, reason, found := strings.Cut(body, "Skipped: ")
	if !found {
		return body
	}
	if strings.HasSuffix(reason, `')`) || strings.HasSuffix(reason, `")`) {
		reason = reason[:len(reason)-2]
	}
	return cmp.Or(reason, "skipped")
}
