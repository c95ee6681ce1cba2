package cli

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/junit"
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

var rowPrefix = regexp.MustCompile(`^[\w.-]+$`)

// DeclarePrefix offers --prefix.
func DeclarePrefix(flags *pflag.FlagSet, prefix *string) {
	*prefix = junit.DefaultRowPrefix
	flags.Func("prefix", "result rows start with `WORD`, not "+junit.DefaultRowPrefix, func(word string) error {
		*prefix = word
		if !rowPrefix.MatchString(word) {
			return errors.New("must be letters, digits, _, . and -")
		}
		return nil
	})
}

// AppendToRowLog copies rows to the file in ROCKE_ROW_LOG. It ignores errors, which must not
// change a result.
func AppendToRowLog(rows string) {
	if f, err := os.OpenFile(os.Getenv("ROCKE_ROW_LOG"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil {
		_, _ = f.WriteString(rows)
		_ = f.Close()
	}
}
