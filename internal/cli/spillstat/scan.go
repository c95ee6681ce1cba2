package spillstat

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/internal/repo/provenance"
	"github.com/spillstat/spillstat/metrics"
)

var scanCommand = cli.Command{
	Name: "scan", Arguments: "INPUT...", Summary: "list kernels with their registers and spills, or store a report",
	About: `List the kernels of a build, worst first. With JUnit among the inputs, a stored
report holds its tests too.

` + aboutInputs + `

In the table, ? is unknown, 32..64 a range, 16+ a lower bound and ~4 an estimate.
NEXT-WAVE says what must go for occupancy to rise. The exit status is 2 if
kernels may be missing, and otherwise 0.

` + aboutMetrics(),
	Examples: `  spillstat scan metrics.log --top 20
  spillstat scan build/ --target gfx90a,gfx942
  spillstat scan metrics.log --sort occupancy --filter 'flash_attn*<128'
  spillstat scan metrics.log --target gfx908 -o baseline.json -o kernels.csv`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &scanOptions{width: -1}
		flags.Func("sort", "order by `KEY`: worst, name, or a metric or a sum of them, worst first", func(key string) (err error) {
			o.query.Order, err = listing.ParseOrder(key)
			return err
		})
		keys := []string{"worst", "name"}
		for _, m := range metrics.All() {
			keys = append(keys, m.String())
		}
		cli.Choices(flags, "sort", keys...)
		cli.CountVar(flags, &o.query.Top, "top", 1, "show the first `N` kernels; a stored report keeps all")
		flags.StringArrayVar(&o.query.Filters, "filter", nil, "keep kernels with `TEXT` in their name or location; * is any text; may repeat")
		cli.CountVar(flags, &o.width, "width", 0, "fit the table in `N` columns, not the terminal's; 0 shortens nothing")
		o.input.declareCode(flags, metrics.DecodeDigests, "also show code_size, matrix_ops and the other counts of instructions")
		o.tests.declareManifests(flags)
		declareProvenance(flags, &o.record)
		o.input.declare(flags)
		cli.DeclareLaunches(flags, &o.input.launches)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.CSV, cli.HTML)
		return o.run
	},
}

type scanOptions struct {
	input  inputFlags
	output cli.Output
	query  listing.Query
	record provenance.Request
	tests  testFlags
	width  int // negative if not given
}

func (o *scanOptions) run(s cli.Streams, paths []string) (int, error) {
	if err := cmp.Or(o.input.validate(paths), o.output.Validate(slices.Concat(paths, o.tests.manifests))); err != nil {
		return 0, err
	}
	origin, err := o.record.Read()
	if err != nil {
		return 0, err
	}
	o.input.need(o.query.Order.Sum.Decoding())
	if o.output.HasFile(cli.JSON) || o.output.Format == cli.JSON && o.query.Top == 0 { // a report serves every later verdict
		o.input.need(metrics.DecodeDigests)
	}
	build := o.input.load(s, paths)
	provenance.Record(build, origin)
	reader, gaps := o.tests.reader()
	build.Gaps = append(build.Gaps, gaps...)
	for i := range build.Tests {
		reader.Manifest.Apply(&build.Tests[i])
	}
	l := listing.New(build, o.query)

	// A baseline must not be lost to an input with nothing in it.
	var fileErr error
	if !l.IsEmpty() {
		fileErr = o.output.WriteFiles(func(w io.Writer, format string) error {
			if format == cli.JSON {
				return l.Stored().Write(w)
			}
			return o.write(w, format, l, paths, render.Style{})
		})
	}
	if !l.IsEmpty() || o.output.Format == cli.JSON {
		err = cli.StdoutError(o.write(s.Out, o.output.Format, l, paths, cli.StyleOf(s.Out)))
	}
	render.Problems(s.Err, l.Warnings, l.Gaps, cli.StyleOf(s.Err))
	if len(l.Gaps) > 0 {
		return cli.CannotTell, cmp.Or(fileErr, err)
	}
	return cli.Fine, cmp.Or(fileErr, err)
}

func (o *scanOptions) write(w io.Writer, format string, l *listing.Listing, paths []string, style render.Style) error {
	switch format {
	case cli.JSON:
		return l.Printed().Write(w)
	case cli.CSV:
		return render.CSV(w, l.Shown, l.Enums)
	case cli.HTML:
		return html.Scan(w, l, paths)
	}
	if o.width >= 0 {
		style.Width = o.width
	}
	return render.Table(w, l, style)
}
