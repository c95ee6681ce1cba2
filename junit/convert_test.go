package junit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func lines(rows []Row) (all []string) {
	for _, r := range rows {
		all = append(all, strings.TrimSuffix(strings.TrimPrefix(r.Line(""), "|"), "\n"))
	}
	return all
}

func withManifest(text string) Converter {
	c := Converter{Manifest: new(Manifest)}
	c.ManifestError = c.Manifest.Read(strings.NewReader(text), "m.json")
	return c
}

// Each is an input on which a simpler converter shows green, or a false red.
func TestRowsOfAwkwardReports(t *testing.T) {
	in := func(attributes, body string) string {
		return `<testsuite name="s"` + attributes + `>` + body + `</testsuite>`
	}
	one := func(attributes, body string) string {
		return in("", `<testcase classname="c" name="t"`+attributes+`>`+body+`</testcase>`)
	}
	const (
		pass  = `<testcase classname="c" name="t"/>`
		green = "c|t|0||unmeasured"
		drift = `<failure message="Datalayout drift detected for gfx942 under llvm23.1."/>`
	)
	for name, test := range map[string]struct {
		Converter
		report string
		want   []string
	}{
		"CTest could not start it": {report: one(` status="notrun"`, `<skipped message="Unable to find executable"/>`), want: []string{"c|t|1|blocked: Unable to find executable|harness"}},
		"reason in the body":       {report: one("", `<skipped>hipcc missing</skipped>`), want: []string{"c|t|1|blocked: hipcc missing|compiler"}},
		"module skipped": {
			report: one("", `<skipped message="collection skipped">('t.py', 1, 'Skipped: hipcc not found')</skipped>`),
			want:   []string{"c|t|1|blocked: hipcc not found|compiler"},
		},
		"second skip blocks": {report: one("", `<skipped message="no GPU"/><skipped message="comgr broken"/>`), want: []string{"c|t|1|blocked: comgr broken|compiler"}},
		"odd status":         {report: one(` status="Timeout"`, ""), want: []string{"c|t|1|unrecognised status Timeout|unmeasured"}},
		"skipped by result":  {report: in(` skipped="0"`, `<testcase classname="c" name="t" result="suppressed"/>`), want: []string{"c|t|Check|skipped|unmeasured"}},
		"error of the suite": {report: in(` errors="1"`, pass+`<error message="fixture"/>`), want: []string{green, "setup|tests-suite-error|1|fixture|harness"}},
		"too few cases":      {report: in(` tests="9"`, pass), want: []string{green, "setup|tests-junit-tally|1|runner declared 9 tests, the report carries 1|harness"}},
		"pytest's subtests":  {report: `<testsuite name="pytest" tests="9">` + pass + `</testsuite>`, want: []string{green}},
		"count is no number": {report: in(` failures="x"`, pass), want: []string{green, "setup|tests-junit-tally|1|runner declared x failures, the report carries 0|harness"}},
		"totals on the root": {
			report: `<testsuites errors="2">` + in("", pass) + `</testsuites>`,
			want:   []string{green, "setup|tests-junit-tally|1|runner declared 2 errors, the report carries 0|harness"},
		},
		"golden behind a blocker": {
			report: one("", `<skipped message="no comgr so no golden recorded for llvm flavor 'llvm23'"/>`),
			want:   []string{"c|t|1|blocked: no comgr so no golden recorded for llvm flavor 'llvm23'|compiler"},
		},
		"drift and a crash": {Converter{Flavor: "llvm22"}, one("", drift+`<error message="segfault"/>`), []string{"c|t|1|segfault|unmeasured"}},
		"only drift": {Converter{Flavor: "llvm22"}, one("", drift), []string{
			"c|t|Check|measured the host toolchain's llvm23.1 datalayout, not the toolchain's llvm22, so it is no verdict on this compiler|unmeasured",
		}},
		"rows after a comment": {report: "<!-- <testsuite> -->\nROCKE_RESULT|c|t|Check|no llvm|unmeasured\n", want: []string{"c|t|Check|no llvm|unmeasured"}},
		"merged totals":        {report: merged(t, new(Merge), one("", "<failure/><failure/>")), want: []string{"c|t|1|failed|unmeasured"}},
		"drift of our own":     {Converter{Flavor: "llvm23.1"}, one("", drift), []string{"c|t|1|Datalayout drift detected for gfx942 under llvm23.1.|unmeasured"}},
		"flavor is auto":       {Converter{Flavor: "auto"}, one("", drift), []string{"c|t|1|Datalayout drift detected for gfx942 under llvm23.1.|unmeasured"}},
		"manifest is a list": {withManifest("[]"), one("", ""), []string{
			"setup|tests-relevance-probe|1|cannot read relevance manifest m.json: it is not a JSON object|harness", green,
			"setup|tests-relevance-join|1|1 of 1 testcases had no relevance entry (the manifest matched nothing)|harness",
		}},
		"mistyped tier, no class": {withManifest(`{"version":1,"tests":{"c\tt":{"tier":"toolchain"},"x\ty":{"tier":"logic"}}}`), in("", pass+`<testcase name="u"/>`), []string{
			green, "tests|u|0||unmeasured", "setup|tests-relevance-join|1|2 of 2 testcases had no relevance entry|harness",
		}},
		"failure with only a body": {report: one("", "<failure>\n  why \nmore</failure>"), want: []string{"c|t|1|why|unmeasured"}},
		"CTest's disabled":         {report: in(` disabled="1" skipped="0"`, `<testcase classname="c" name="t" status="disabled"/>`), want: []string{"c|t|Check|skipped|unmeasured"}},
		"nested totals":            {report: in(` failures="1"`, in(` failures="1"`, `<testcase classname="c" name="t"><failure/></testcase>`)), want: []string{"c|t|1|failed|unmeasured"}},
		"default namespace":        {report: `<testsuites xmlns="u">` + in("", pass) + `</testsuites>`, want: []string{green}},
		"interrupted":              {report: in(` tests="1" failures="0"`, pass+`<testcase time="0"/>`), want: []string{green, "tests|unnamed|1|interrupted|harness"}},
		"failed only by the counting rules": {
			report: one(` status="notrun"`, `<skipped message="odd"/>`),
			want:   []string{"c|t|Check|odd|unmeasured", "setup|tests-junit-summary|1|the runner counts 1 of these tests as failed|harness"},
		},
		"cut": {report: "<testsuite>\n" + pass, want: []string{"setup|tests-junit-parse|1|cannot parse in: line 2: the report is cut short, so results may be missing|harness"}},
		"rows as input": {report: "2026-01-21T09:47:05.0942700Z ROCKE_RESULT|c|t|0||logic\r\nROCKE_RESULT|c|t|FAIL||logic\nno end ROCKE_RESULT|c|u|0||logic\nROCKE_RESULT|c\n", want: []string{
			"c|t|0||logic",
			"setup|malformed-row|1|this is not a valid row: ROCKE_RESULT\x1ec\x1et\x1eFAIL\x1e\x1elogic|harness",
			"setup|malformed-row|1|this is not a valid row: no end ROCKE_RESULT\x1ec\x1eu\x1e0\x1e\x1elogic|harness",
			"setup|malformed-row|1|this is not a valid row: ROCKE_RESULT\x1ec|harness",
		}},
	} {
		if diff := cmp.Diff(test.want, lines(test.Rows(strings.NewReader(test.report), "in"))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// A row survives the trip to JUnit and back.
func TestRowsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	text := func() string {
		pieces := []string{"a", "|", "\n", "\r\n", " ", "<testsuite>", "&amp;", "é", `"`}
		s := "x"
		for range rng.IntN(6) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	for range 300 {
		var want string
		for range 1 + rng.IntN(5) {
			row := Row{text(), text(), Red, text(), Tiers()[rng.IntN(5)]}
			if rng.IntN(2) == 0 {
				row.Status, row.Message = Green, ""
			} else if rng.IntN(2) == 0 {
				row.Status = Check
			}
			want += row.Line(DefaultRowPrefix)
		}
		var got string
		for _, row := range (Converter{}).Rows(strings.NewReader(merged(t, new(Merge), want)), "in") {
			got += row.Line(DefaultRowPrefix)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	}
}

func FuzzRulesAndManifest(f *testing.F) {
	f.Add(DefaultRules())
	f.Add(`{"version":1,"tests":{"c\tt":{"tier":"logic","evidence":["a"]},"x":null},"install_errors":["e"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		c := withManifest(text)
		c.Rules, _ = ReadRules(strings.NewReader(text), "rules")
		for _, row := range c.Rows(strings.NewReader(`<testsuite><testcase classname="c" name="t"/><testcase><skipped message="hipcc"/></testcase></testsuite>`), "in") {
			if !row.Tier.Valid() || strings.Count(row.Line("P"), "|") != 5 {
				t.Errorf("got %+v", row)
			}
		}
	})
}
