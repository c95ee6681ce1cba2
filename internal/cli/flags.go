package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// CountVar declares a flag for a number that is at least least.
func CountVar(flags *pflag.FlagSet, p *int, name string, least int, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if *p, err = strconv.Atoi(text); err != nil || *p < least {
			return errors.New("must be a whole number of at least " + strconv.Itoa(least))
		}
		return nil
	})
}

// ListFunc declares a flag that can repeat, and whose value can be a list with commas.
func ListFunc(flags *pflag.FlagSet, name, usage string, add func(item string) error) {
	flags.Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := add(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	})
}

// A funcValue stands in for the value of a flag that only calls a function. It keeps what the flag
// was given. Having a list also tells cobra to offer the flag again once it is on the line.
type funcValue struct {
	pflag.Value
	given []string
}

func (v *funcValue) Set(text string) error {
	v.given = append(v.given, text)
	return v.Value.Set(text)
}

func (v *funcValue) GetSlice() []string { return v.given }

// keepValues makes each flag that only calls a function keep its values.
func keepValues(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "func" {
			f.Value = &funcValue{Value: f.Value}
		}
	})
}

// Implied hides flags that ask for nothing more than the command does anyway, and declares as
// switches those that it lacks. A script can then give several commands the same flags.
func Implied(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		if flags.Lookup(name) == nil {
			flags.Bool(name, false, "")
		}
		flags.Lookup(name).Hidden = true
	}
}
