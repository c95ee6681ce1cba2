package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/atomicfile"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/suggest"
	"golang.org/x/term"
)

const (
	formatTable    = "table"
	formatJSON     = "json"
	formatCSV      = "csv"
	formatMarkdown = "markdown"
	formatGitHub   = "github"
	formatSARIF    = "sarif"
	formatJUnit    = "junit"
	formatHTML     = "html"
)

// extensions lacks GitHub's workflow commands, which work only on standard output.
var extensions = map[string]string{
	formatTable: ".txt", formatJSON: ".json", formatCSV: ".csv", formatMarkdown: ".md", formatSARIF: ".sarif", formatJUnit: ".xml", formatHTML: ".html",
}

// outputFlags are --format, for standard output, and -o, for files.
type outputFlags struct {
	format string
	files  []outputFile
}

type outputFile struct{ path, format string }

// declare offers the given formats. The first is the default.
func (f *outputFlags) declare(flags *pflag.FlagSet, formats ...string) {
	f.format = formats[0]
	flags.Func("format", "print as `FORMAT`: "+oneOf(formats), func(name string) error {
		if f.format = name; !slices.Contains(formats, name) {
			return errors.New("must be " + oneOf(formats) + suggest.Hint(name, formats))
		}
		return nil
	})

	var endings []string
	stored := slices.DeleteFunc(slices.Clone(formats), func(format string) bool { return extensions[format] == "" })
	for _, format := range stored {
		endings = append(endings, extensions[format])
	}
	flags.FuncP("output", "o", "also write `FILE`, in the format of its extension: "+oneOf(endings)+"; may repeat", func(path string) error {
		i := slices.Index(endings, strings.ToLower(filepath.Ext(path)))
		if i < 0 {
			return errors.New("the extension sets the format, and must be " + oneOf(endings))
		}
		f.files = append(f.files, outputFile{path, stored[i]})
		return nil
	})
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

func (f *outputFlags) validate(inputs []string) error {
	for _, file := range f.files {
		if err := refuseOverwrite(file.path, inputs); err != nil {
			return err
		}
	}
	return nil
}

// refuseOverwrite refuses to write over a file that the command reads.
func refuseOverwrite(output string, inputs []string) error {
	if existing, err := os.Stat(output); err == nil {
		for _, path := range inputs {
			if info, err := os.Stat(path); err == nil && os.SameFile(existing, info) {
				return usagef("-o %s would replace an input", output)
			}
		}
	}
	return nil
}

// aside returns the stream for text that goes beside the result. In any format but
// these two, standard output must stay one document.
func (f *outputFlags) aside(s Streams) io.Writer {
	if f.format == formatTable || f.format == formatGitHub {
		return s.Out
	}
	return s.Err
}

// writeFiles replaces each file of -o. A file that fails does not stop the rest.
func (f *outputFlags) writeFiles(write func(w io.Writer, format string) error) error {
	var first error
	for _, file := range f.files {
		err := atomicfile.Write(file.path, func(w io.Writer) error { return write(w, file.format) })
		if first == nil {
			first = err
		}
	}
	return first
}

// writeAll writes the files, and then standard output.
func (f *outputFlags) writeAll(s Streams, write func(w io.Writer, format string, style render.Style) error) error {
	fileErr := f.writeFiles(func(w io.Writer, format string) error { return write(w, format, render.Style{}) })
	return cmp.Or(fileErr, stdoutError(write(s.Out, f.format, styleOf(s.Out))))
}

func (f *outputFlags) wants(format string) bool {
	return f.format == format || slices.ContainsFunc(f.files, func(file outputFile) bool { return file.format == format })
}

func stdoutError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return nil
}

// terminal returns the descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	f, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

// styleOf returns what w can show. COLUMNS overrides its width.
func styleOf(w io.Writer) render.Style {
	var style render.Style
	if fd, ok := terminal(w); ok {
		style.Width, _, _ = term.GetSize(fd)
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		style.Width = columns
	}
	return style
}
