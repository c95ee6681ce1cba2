package spillstat

import (
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A codeFlag is --code, which has a command read the instructions of binaries.
type codeFlag bool

const aboutCode = "read the instructions, for scratch_ops, loop_scratch_ops and code_size"

func (c *codeFlag) declare(flags *pflag.FlagSet, usage string) {
	flags.BoolVar((*bool)(c), "code", false, usage)
}

// asks returns the given amount of decoding if the flag is set.
func (c codeFlag) asks(decoding metrics.Decoding) metrics.Decoding {
	if c {
		return decoding
	}
	return metrics.DecodeNothing
}

// decoding returns what scan must read. Only a whole stored report has a use for digests.
func (o *scanOptions) decoding() metrics.Decoding {
	stores := o.output.HasFile(cli.JSON) || o.output.Format == cli.JSON && o.query.Top == 0
	if stores && bool(o.code) {
		return metrics.DecodeDigests
	}
	return max(o.code.asks(metrics.DecodeFigures), o.query.Order.Sum.Decoding())
}

// baselineDecoding returns what check must read of a baseline that is a binary.
func (o *checkOptions) baselineDecoding() metrics.Decoding {
	decoding := max(o.code.asks(metrics.DecodeFigures), metrics.DecodeSpills)
	for _, r := range o.settings.Rules {
		decoding = max(decoding, r.Decoding())
	}
	return decoding
}

// loadBoth reads the two sides of a diff. The head is decoded at least as far as a stored base was.
func (o *diffOptions) loadBoth(s cli.Streams, paths []string, limits gate.Policy) (sides [2]*report.Report, names [2]string, err error) {
	o.input.need(max(o.code.asks(metrics.DecodeDigests), limits.DiffDecoding(o.options, o.triggers)))
	if o.against != "" {
		sides, names, err = o.loadAgainst(s, paths)
		if err != nil {
			return sides, names, err
		}
	} else {
		names = [2]string(paths[:2])
		sides[0] = o.input.load(s, paths[:1])
		o.input.need(rule.DecodingLike(sides[0].Kernels))
		sides[1] = o.input.load(s, paths[1:])
	}
	for i, side := range sides {
		hasDigest := slices.ContainsFunc(side.Kernels, func(k metrics.Kernel) bool { return k.Digest() != "" })
		if bool(o.code) && len(side.Kernels) > 0 && !hasDigest {
			side.Warnings = append(side.Warnings, names[i]+": instructions are not compared; give a binary, or a report that was stored with --code")
		}
	}
	return sides, names, nil
}
