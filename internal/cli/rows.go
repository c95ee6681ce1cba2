package cli

import (
	"errors"
	"os"
	"regexp"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/junit"
)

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
