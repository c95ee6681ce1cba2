package cli

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/listing"
	"github.com/spillstat/spillstat/internal/provenance"
	"github.com/spillstat/spillstat/internal/render"
)

var scanCommand = command{
	name: "scan", arguments: "INPUT...", summary: "list kernels with their registers and spills, or store a report",
	about: `List the kernels of a build, worst first. With JUnit among the inputs, a stored
report holds its tests too.

` + aboutInputs + `

In the table, ? is unknown, 32..64 a range, 16+ a lower bound and ~4 an estimate.
NEXT-WAVE says what must go for occupancy to rise. The exit status is 2 if
kernels may be missing, and otherwise 0.

` + aboutMetrics(),
	examples: `  spillstat scan metrics.log --top 20
  spillstat scan build/ --target gfx90a,gfx942
  spillstat scan metrics.log --sort occupancy --filter 'flash_attn*<128'
  spillstat scan metrics.log --target gfx908 -o baseline.json -o kernels.csv`,
	setup: func(flags *pflag.FlagSet) runner {
		o := &scanOptions{width: -1}
		flags.Func("sort", "order by `KEY`: worst, name, or a metric or a sum of them, worst first", func(key string) (err error) {
			o.query.Order, err = listing.ParseOrder(key)
			return err
		})
		countVar(flags, &o.query.Top, "top", 1, "show the first `N` kernels; a stored report keeps all")
		flags.StringArrayVar(&o.query.Filters, "filter", nil, "keep kernels with `TEXT` in their name or location; * is any text; may repeat")
		countVar(flags, &o.width, "width", 0, "fit the table in `N` columns, not the terminal's; 0 shortens nothing")
		o.tests.declareManifests(flags)
		declareProvenance(flags, &o.record)
		o.input.declare(flags)
		o.output.declare(flags, formatTable, formatJSON, formatCSV)
		return o.run
	},
}

type scanOptions struct {
	input  inputFlags
	output outputFlags
	query  listing.Query
	record provenance.Request
	tests  testFlags
	width  int // negative if not given
}

func (o *scanOptions) run(s Streams, paths []string) (int, error) {
	if err := cmp.Or(o.input.validate(paths), o.output.validate(slices.Concat(paths, o.tests.manifests))); err != nil {
		return 0, err
	}
	origin, err := o.record.Read()
	if err != nil {
		return 0, err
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
		fileErr = o.output.writeFiles(func(w io.Writer, format string) error {
			if format == formatJSON {
				return l.Stored().Write(w)
			}
			return o.write(w, format, l, render.Style{})
		})
	}
	if !l.IsEmpty() || o.output.format == formatJSON {
		err = stdoutError(o.write(s.Out, o.output.format, l, styleOf(s.Out)))
	}
	render.Problems(s.Err, l.Warnings, l.Gaps, styleOf(s.Err))
	if len(l.Gaps) > 0 {
		return exitCannotTell, cmp.Or(fileErr, err)
	}
	return exitFine, cmp.Or(fileErr, err)
}

func (o *scanOptions) write(w io.Writer, format string, l *listing.Listing, style render.Style) error {
	switch format {
	case formatJSON:
		return l.Printed().Write(w)
	case formatCSV:
		return render.CSV(w, l.Shown, l.Enums)
	}
	if o.width >= 0 {
		style.Width = o.width
	}
	return render.Table(w, l, style)
}
