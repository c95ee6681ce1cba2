// Package patchverdict is the report of spillrun validate, and the verdict that follows from it.
//
// What happened and whether the patch caused it stay apart: a stage has a status, and only a
// finding charges the patch.
package patchverdict

import (
	"fmt"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

// The stages.
const (
	Merge       = "merge_sim"
	GPUClaim    = "gpu_claim"
	Runtime     = "runtime_compat"
	TestPolicy  = "test_policy"
	Baseline    = "baseline_control"
	Correctness = "correctness_repo_tests"
	Grid        = "correctness_s1_grid"
	Receipt     = "execution_receipt"
	Spills      = "spills"
	Perf        = "perf"
)

// Order lists every stage.
var Order = []string{Merge, GPUClaim, Runtime, TestPolicy, Baseline, Correctness, Grid, Receipt, Spills, Perf}

// optional lists the stages that a PASS does without. Spills is required if a lane is for it, and
// the others if they ran and left a doubt.
var optional = []string{Grid, Spills, Perf}

// A Status is how a stage ended.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// A Severity says what a finding does to the verdict.
type Severity string

// The severities, gravest first.
const (
	Blocker   Severity = "blocker"
	ShouldFix Severity = "should-fix"
	Note      Severity = "note"
)

// The kinds of coverage of an architecture.
const (
	Ran        = "runtime"
	Compiled   = "compile-only"
	NotCovered = "not-covered"
)

// A Report is one validation. A nil pointer is unknown.
type Report struct {
	Schema       string  `json:"schema"`
	Label        *string `json:"label"`
	Started      string  `json:"started_utc"`
	Finished     string  `json:"finished_utc"`
	Verdict      string  `json:"verdict"`
	ExitCode     int     `json:"process_exit_code"`
	DegradedMode *string `json:"degraded_mode"`
	Interrupted  *string `json:"interrupted_by"`

	Repo struct {
		Base        string  `json:"base"`
		Head        *string `json:"head"`
		PatchSHA256 *string `json:"patch_sha256"`
	} `json:"repo"`
	Isolation struct {
		Level     string `json:"level"`
		Container *bool  `json:"container"`
		Reason    string `json:"reason"`
	} `json:"isolation"`
	// Identity lists the compilers and runtimes in use. It is nil unless a runtime is among them.
	Identity  any `json:"runtime_identity"`
	Selection struct {
		Config   *string  `json:"config"`
		Lanes    []Lane   `json:"lanes"`
		Expected []string `json:"expected_kernels"`
	} `json:"test_selection"`

	Coverage      map[string]string `json:"arch_coverage"`
	CoverageBasis map[string]string `json:"arch_coverage_basis"`
	Stages        map[string]*Stage `json:"stages"`
	Findings      []Finding         `json:"findings"`
}

// A Lane is one that was selected.
type Lane struct {
	Name       string `json:"name"`
	Command    string `json:"command"`
	Provenance string `json:"provenance"`
}

// A Stage is one step. The embedded parts are for some stages only.
type Stage struct {
	Status   Status  `json:"status"`
	Note     string  `json:"note"`
	Log      *string `json:"log"`
	Required bool    `json:"required"`
	*Run
	*GPU
}

// A Run is what the tests of one side did.
type Run struct {
	Exit  *int `json:"exit"`
	Stats struct {
		Tests    int  `json:"tests"`
		Failures int  `json:"failures"`
		Errors   int  `json:"errors"`
		Skipped  int  `json:"skipped"`
		Executed int  `json:"executed"`
		Observed *int `json:"observed_work"` // kernels seen to launch; nil if none was watched for
	} `json:"stats"`
}

// A GPU is the device that was claimed.
type GPU struct {
	Vendor   string   `json:"vendor"`
	Index    *int     `json:"hip_index"`
	SMIIndex *int     `json:"amd_smi_index"`
	Model    *string  `json:"model"`
	Arch     *string  `json:"arch"`
	BDF      *string  `json:"bdf"`
	Basis    string   `json:"idleness_basis"`
	Before   *float64 `json:"gfx_activity_before_pct"`
	After    *float64 `json:"gfx_activity_after_pct"`
}

// A Finding is something to tell the patch's author.
type Finding struct {
	Severity Severity `json:"severity"`
	Stage    string   `json:"stage"`
	Detail   string   `json:"detail"`
}

// New returns a report in which no stage has been reached.
func New() *Report {
	r := &Report{Schema: jsondoc.Schema, Coverage: map[string]string{}, CoverageBasis: map[string]string{}, Stages: map[string]*Stage{}, Findings: []Finding{}}
	for _, name := range Order {
		r.Stages[name] = &Stage{Required: !slices.Contains(optional, name)}
	}
	return r
}

// Set ends a stage.
func (r *Report) Set(stage string, status Status, format string, args ...any) {
	r.Stages[stage].Status, r.Stages[stage].Note = status, fmt.Sprintf(format, args...)
}

// Find adds a finding.
func (r *Report) Find(severity Severity, stage, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{severity, stage, fmt.Sprintf(format, args...)})
}

// Charges counts the findings of a stage that are more than notes.
func (r *Report) Charges(stage string) (n int) {
	for _, f := range r.Findings {
		if f.Stage == stage && f.Severity != Note {
			n++
		}
	}
	return n
}

// Unshown returns the required stages that did not pass.
func (r *Report) Unshown() []string {
	return slices.DeleteFunc(slices.Clone(Order), func(name string) bool { return !r.Stages[name].Required || r.Stages[name].Status == Pass })
}

// Conclude skips each stage that was not reached, for the given cause, and sets the verdict.
func (r *Report) Conclude(cause string) {
	for name, s := range r.Stages {
		if s.Status == "" {
			r.Set(name, Skip, "not reached: %s", cause)
		}
	}
	severities := []Severity{Blocker, ShouldFix, Note}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	switch {
	case len(r.Findings) > 0 && r.Findings[0].Severity == Blocker:
		r.Verdict, r.ExitCode = "BLOCK", 1
	case len(r.Findings) > 0 && r.Findings[0].Severity == ShouldFix:
		r.Verdict, r.ExitCode = "NEEDS_WORK", 1
	case len(r.Unshown()) > 0 || r.Identity == nil || r.Interrupted != nil:
		r.Verdict, r.ExitCode = "INCONCLUSIVE", 2
	default:
		r.Verdict, r.ExitCode = "PASS", 0
	}
}

// Write writes the report as JSON.
func (r *Report) Write(w io.Writer) error {
	encoder := jsondoc.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
