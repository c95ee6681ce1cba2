package listedit

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/report"
)

func TestAddGivesNoKernelMoreRoomThanItNeeds(t *testing.T) {
	const strict = "vgpr_spill=0"
	for _, c := range []struct{ name, rules, list, kernels, want string }{
		{"equal targets", strict, "", "f gfx908 vgpr_spill=9,f gfx90a vgpr_spill=9", "f vgpr_spill<=9"},
		{"a clean target", strict, "", "f gfx908 vgpr_spill=300,f gfx90a vgpr_spill=0", "f vgpr_spill<=300 target=gfx908"},
		{
			"three targets", strict, "", "f gfx908 vgpr_spill=300,f gfx90a:xnack- vgpr_spill=5,f gfx942 vgpr_spill=5",
			"f vgpr_spill<=300 target=gfx908; f vgpr_spill<=5 target=gfx90a,gfx942",
		},
		{"features that differ", strict, "", "f gfx90a:xnack+ vgpr_spill=9,f gfx90a:xnack- vgpr_spill=0", "f vgpr_spill<=9 target=gfx90a:xnack+"},
		{
			"two vendors", "vgpr_spill=0@amd,spill_bytes=0@nvidia", "", "f gfx908 vgpr_spill=9,f sm_90 spill_bytes=1.. scratch=40",
			"f vgpr_spill<=9 target=gfx908; f spill_bytes<=1+ scratch<=40 target=sm_90",
		},
		{"a log of two targets", strict, "", "f vgpr_spill=300,f vgpr_spill=0", "refused"},
		{
			"and only one has AGPRs", strict, "", "f agpr=0 vgpr_spill=300,f vgpr_spill=5",
			`f vgpr_spill<=5 variant="agprs=no"; f vgpr_spill<=300 variant="agprs=yes"`,
		},
		{
			"one target outgrows a shared entry", strict, "f vgpr_spill<=9 expires=9999-01-01", "f gfx908 vgpr_spill=90,f gfx90a vgpr_spill=9",
			"f vgpr_spill<=9 expires=9999-01-01; f vgpr_spill<=90 target=gfx908 expires=9999-01-01",
		},
		{"one job of a matrix", strict, "f vgpr_spill<=9 target=gfx908", "f gfx908 vgpr_spill=90", "f vgpr_spill<=90 target=gfx908"},
		{"a sum", "vgpr+vgpr_spill=256", "", "f vgpr=64 vgpr_spill=300", "f vgpr+vgpr_spill<=364"},
		{"an entry with a ceiling for each term", "vgpr+vgpr_spill=256", "f vgpr<=64 vgpr_spill<=300", "f vgpr=128 vgpr_spill=150", "f vgpr+vgpr_spill<=278"},
		{"a rule that is met", strict + ",vgpr=128", "", "f vgpr=64 vgpr_spill=300", "f vgpr_spill<=300 vgpr<=128"},
	} {
		list, err := ignorelist.Parse(strings.NewReader(c.list), "list")
		if err != nil {
			t.Fatal(err)
		}
		e := &Evidence{Report: &report.Report{Kernels: testenv.Kernels(strings.Split(c.kernels, ",")...)}}
		if e.Policy.Rules, err = rule.Append(nil, c.rules, false); err != nil {
			t.Fatal(err)
		}
		o := Begin(list, nil)
		err = o.Add(e, Addition{})
		if c.want == "refused" && err != nil && !o.Changed() {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := o.Prune(e, Pruning{Tighten: true}); err != nil { // which must find nothing to do
			t.Fatal(err)
		}
		var got []string
		for _, entry := range o.After.Entries() {
			got = append(got, entry.Name+" "+Conditions(&entry))
		}
		for range o.Warnings {
			got = append(got, "warning")
		}
		if got := strings.Join(got, "; "); got != c.want || e.check(o.After).Verdict != rule.Pass {
			t.Errorf("%s: %s\n got %s\nwant %s", c.name, e.check(o.After).Verdict, got, c.want)
		}
	}
}
