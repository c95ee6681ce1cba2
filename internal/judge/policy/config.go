package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/model/rule"
)

// FromConfig returns the settings of the table [check]. Keys that are not about the policy, such
// as format, are left to the command.
func FromConfig(f *config.File) (Settings, error) {
	const table = "check"
	s := Defaults()
	s.Dir = f.Dir
	for _, key := range slices.Sorted(maps.Keys(f.Table(table))) {
		values, err := f.Values(table, key)
		if err != nil {
			return s, err
		}
		for _, value := range values {
			if err := s.set(key, value); err != nil {
				return s, f.Errorf(table+"."+key, "%s = %q: %v", key, value, err)
			}
		}
	}
	return s, nil
}

func (s *Settings) set(key, value string) (err error) {
	switch key {
	case "max", "min":
		s.Rules, err = rule.Append(s.Rules, value, key == "min")
	case "min-kernels":
		s.MinKernels, err = strconv.Atoi(value)
		if err != nil || s.MinKernels < 0 {
			return errors.New("must be a whole number of at least 0")
		}
	case "fail-on-stale":
		s.FailOnStale, err = strconv.ParseBool(value)
	case "ignore":
		s.Ignore = append(s.Ignore, value)
	case "set":
		s.List.Set = value
	case "enums":
		s.Headers = append(s.Headers, value)
	case "baseline":
		s.BaselinePath = value
	case "max-missing":
		s.Missing, err = ParseMissing(value)
	}
	return err
}

// ParseMissing reads the value of --max-missing.
func ParseMissing(text string) (share float64, err error) {
	share, err = ParsePercent(text)
	if share > 1 {
		return 0, errors.New("must be at most 100")
	}
	return share, err
}

// ParsePercent reads "10" or "10%" as 0.1.
func ParsePercent(text string) (share float64, err error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err == nil && percent >= 0 && percent <= 1e9 {
		return percent / 100, nil
	}
	return 0, fmt.Errorf("%q is no percentage such as 10%%", text)
}
