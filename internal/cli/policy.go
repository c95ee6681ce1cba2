package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// DeclareRules adds the flags of every command that judges kernels.
func DeclareRules(flags *pflag.FlagSet, p *gate.Policy) {
	p.Now = time.Now()
	add := func(isMin bool) func(string) error {
		return func(text string) (err error) {
			p.Rules, err = rule.Append(p.Rules, text, isMin)
			return err
		}
	}
	ListFunc(flags, "max", "fail above `RULE`, such as vgpr_spill=0, vgpr+agpr=256@gfx90a or default; may repeat", add(false))
	ListFunc(flags, "min", "fail below `RULE`, such as occupancy=2; may repeat", add(true))
	for _, name := range []string{"max", "min"} {
		var starts []string
		for _, m := range metrics.All() {
			if m.Info().LowerIsWorse == (name == "min") {
				starts = append(starts, m.String()+"=")
			}
		}
		Choices(flags, name, starts...)
	}
	ListFunc(flags, "min-kernels", "take fewer than `N` kernels for a partial build; N@TARGET counts those of one target", p.MinKernels.Add)
}

// DeclareSet adds --set.
func DeclareSet(flags *pflag.FlagSet, o *ignorelist.Options) {
	flags.StringVar(&o.Set, "set", "", "in a Python script, use the set `NAME`, not ignored or IGNORED_VGPR")
}

// DeclareEnums reads each header as the flag is parsed.
func DeclareEnums(flags *pflag.FlagSet, enums **demangle.Enums, headers *[]string) {
	flags.Func("enums", "show template arguments by the enums of the C or C++ `HEADER`; may repeat", func(path string) error {
		*headers = append(*headers, path)
		if *enums == nil {
			*enums = new(demangle.Enums)
		}
		return policy.ReadHeader(*enums, path)
	})
}

// DeclareLaunches adds the flags that state what only a launch decides.
func DeclareLaunches(flags *pflag.FlagSet, l *listing.Launches) {
	const mostShared = 1 << 24
	add := func(to *[]listing.Statement, least, most int) func(string) error {
		return func(text string) error {
			statement, err := listing.ParseStatement(text, least, most)
			*to = append(*to, statement)
			return err
		}
	}
	flags.Func("block-size", "work out occupancy for blocks of `N` threads; KERNEL=N is for some kernels; may repeat", add(&l.Threads, 1, target.MostThreads))
	flags.Func("dynamic-shared", "count `N` bytes of shared memory that a launch gives; KERNEL=N as above; may repeat", add(&l.Shared, 0, mostShared))
}

// DeclareLists adds --ignore and --set.
func DeclareLists(flags *pflag.FlagSet, s *policy.Settings) {
	flags.StringArrayVar(&s.Ignore, "ignore", nil, "excuse from the rules the kernels in `LIST`, a text file or a Python script; may repeat")
	DeclareSet(flags, &s.List)
}

// DeclareMissing adds --max-missing.
func DeclareMissing(flags *pflag.FlagSet, share *float64) {
	flags.Func("max-missing", "take a build that lacks over `PERCENT` of the base for partial (default 10)", func(text string) (err error) {
		if *share, err = parsePercent(text); *share > 1 {
			return errors.New("must be at most 100")
		}
		return err
	})
}

// CheckSettings reads the table [check] through the flags of check, for lanes. Its paths stay as they
// are written, since they count from the tree that a lane runs in. Other keys are left to check.
func CheckSettings(f *config.File) (policy.Settings, error) {
	s := policy.Defaults()
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	DeclareRules(flags, &s.Policy)
	DeclareLists(flags, &s)
	DeclareLaunches(flags, &s.Launches)
	DeclareMissing(flags, &s.Missing)
	flags.StringArrayVar(&s.Headers, "enums", nil, "")
	var err error
	flags.VisitAll(func(flag *pflag.Flag) { err = cmp.Or(err, apply(flag, f, "check", "")) })
	return s, err
}

// DeclareComparison adds the flags that say what fails a diff.
func DeclareComparison(flags *pflag.FlagSet, o *diff.Options, triggers *gate.Triggers) {
	ListFunc(flags, "fail-on", "exit 1 on `TRIGGER`, not on regression,rule; may repeat", triggers.Add)
	Choices(flags, "fail-on", gate.TriggerNames...)
	ListFunc(flags, "threshold", "tolerate `MOVE`, such as vgpr=4, scratch=10% or time=5%; may repeat", func(text string) error {
		return addThreshold(o, text)
	})
	DeclareMissing(flags, &o.Missing)
}

func addThreshold(o *diff.Options, text string) (err error) {
	name, amount, _ := strings.Cut(text, "=")
	isShare := strings.HasSuffix(amount, "%")
	if name == "time" && isShare {
		o.Time, err = parsePercent(amount)
		return err
	} else if name == "time" || amount == "" {
		return errors.New("a threshold is METRIC=NUMBER, METRIC=PERCENT% or time=PERCENT%")
	}
	terms, err := rule.ParseSum(name)
	if err != nil {
		return err
	}
	if len(terms) > 1 {
		return fmt.Errorf("a threshold is for one metric, and %s is a sum", name)
	}
	if o.Thresholds == nil {
		o.Thresholds = map[metrics.Metric]diff.Threshold{}
	}
	t := o.Thresholds[terms[0]]
	if isShare {
		t.Share, err = parsePercent(amount)
	} else if t.Amount, err = strconv.Atoi(amount); err != nil || t.Amount < 0 {
		err = fmt.Errorf("%q is no whole number or percentage", amount)
	}
	o.Thresholds[terms[0]] = t
	return err
}

// parsePercent reads "10" or "10%" as 0.1.
func parsePercent(text string) (share float64, err error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err == nil && percent >= 0 && percent <= 1e9 {
		return percent / 100, nil
	}
	return 0, fmt.Errorf("%q is no percentage such as 10%%", text)
}
