package junit

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

//go:embed rules.json
var defaultRules string

// DefaultRules returns the JSON of the rules that a [Converter] uses by default.
func DefaultRules() string { return defaultRules }

// Rules score each skip by what was missing: the host, which leaves a test
// unmeasured, or the toolchain, which blocks it.
type Rules struct {
	skips    []skipRule
	fallback skipRule
	drift    *regexp.Regexp // its first group is a flavor; may be nil
}

type skipRule struct {
	Name, Pattern, Unless, Outcome string
	Tier                           Tier

	pattern, unless *regexp.Regexp
}

// ReadRules reads rules in the form of [DefaultRules]. An error starts with name.
func ReadRules(r io.Reader, name string) (*Rules, error) {
	rules, err := parseRules(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rules, nil
}

func parseRules(r io.Reader) (*Rules, error) {
	const maxSize = 1 << 20
	var file struct {
		Schema, Drift string
		Skips         []skipRule
		Fallback      skipRule
	}
	data, err := files.ReadAll(textenc.Decode(r), maxSize)
	if err := cmp.Or(err, unmarshal(data, &file)); err != nil {
		return nil, err
	}
	if file.Schema != jsondoc.Schema {
		return nil, fmt.Errorf("the schema of the rules is %.40q, and this release reads %s", file.Schema, jsondoc.Schema)
	}
	rules := &Rules{skips: file.Skips, fallback: file.Fallback}
	for i := range rules.skips {
		if err := rules.skips[i].compile(); err != nil {
			return nil, fmt.Errorf("rule %d, %.40q: %w", i+1, rules.skips[i].Name, err)
		}
	}
	if err := rules.fallback.validate(); err != nil {
		return nil, fmt.Errorf("the fallback: %w", err)
	}
	if file.Drift != "" {
		if rules.drift, err = regexp.Compile(file.Drift); err != nil || rules.drift.NumSubexp() == 0 {
			return nil, errors.New(`"drift" must be a pattern with a group for the flavor`)
		}
	}
	return rules, nil
}

func (r *skipRule) validate() error {
	if r.Outcome != "blocked" && r.Outcome != "unmeasured" {
		return errors.New(`"outcome" must be blocked or unmeasured`)
	} else if !r.Tier.Valid() {
		return fmt.Errorf("%.40q is not a tier", r.Tier)
	}
	return nil
}

func (r *skipRule) compile() (err error) {
	if r.Pattern == "" {
		return errors.New(`it has no "pattern"`)
	}
	if r.pattern, err = regexp.Compile("(?i)" + r.Pattern); err == nil && r.Unless != "" {
		r.unless, err = regexp.Compile("(?i)" + r.Unless)
	}
	if err != nil {
		return err
	}
	return r.validate()
}

// score returns the row of a skip, without its names. "unless" looks at the first
// group of a pattern that has one, and otherwise at the whole reason.
func (rules *Rules) score(reason string) Row {
	rule := &rules.fallback
	for i := range rules.skips {
		r := &rules.skips[i]
		match := r.pattern.FindStringSubmatch(reason)
		if len(match) == 1 {
			match = append(match, reason)
		}
		if match != nil && (r.unless == nil || !r.unless.MatchString(match[1])) {
			rule = r
			break
		}
	}
	if rule.Outcome == "blocked" {
		return Row{Status: Red, Message: "blocked: " + reason, Tier: rule.Tier}
	}
	return Row{Status: Check, Message: reason, Tier: rule.Tier}
}
