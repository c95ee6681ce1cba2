package patchverdict

import "testing"

func TestVerdict(t *testing.T) {
	for want, changes := range map[string][]func(*Report){
		"PASS": {func(*Report) {}, func(r *Report) { r.Find(Note, Perf, "") }, func(r *Report) { r.Set(Perf, Skip, "") }},
		"INCONCLUSIVE": {
			func(r *Report) { r.Identity = nil }, func(r *Report) { r.Interrupted = new("SIGINT") },
			func(r *Report) { r.Set(Receipt, Fail, "") }, func(r *Report) { r.Stages[GPUClaim].Status = "" },
		},
		"NEEDS_WORK": {func(r *Report) { r.Find(Note, Perf, ""); r.Find(ShouldFix, Perf, ""); r.Identity = nil }},
		"BLOCK":      {func(r *Report) { r.Find(ShouldFix, Perf, ""); r.Find(Blocker, Merge, "") }},
	} {
		for i, change := range changes {
			r := New()
			r.Identity = "hip"
			for _, stage := range Order {
				r.Set(stage, Pass, "")
			}
			change(r)
			if r.Conclude("stopped"); r.Verdict != want {
				t.Errorf("%s, case %d: %s", want, i, r.Verdict)
			}
		}
	}
}
