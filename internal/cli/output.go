package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/render"
)

// The formats.
const (
	Table    = "table"
	JSON     = "json"
	CSV      = "csv"
	Markdown = "markdown"
	GitHub   = "github"
	SARIF    = "sarif"
	JUnit    = "junit"
	HTML     = "html"
	Patch    = "patch"
)

// extensions lacks GitHub's workflow commands, which work only on standard output.
var extensions = map[string]string{
	Table: ".txt", JSON: ".json", CSV: ".csv", Markdown: ".md", SARIF: ".sarif", JUnit: ".xml", HTML: ".html", Patch: ".patch",
}

// Output is --format, for standard output, and -o, for files.
type Output struct {
	Format string
	files  []outputFile
}

type outputFile struct{ path, format string }

// Declare offers the given formats. The first is the default.
func (f *Output) Declare(flags *pflag.FlagSet, formats ...string) {
	f.Format = formats[0]
	flags.Func("format", "print as `FORMAT`: "+phrase.OneOf(formats), func(name string) error {
		f.Format = name
		if !slices.Contains(formats, name) {
			return errors.New("must be " + phrase.OneOf(formats) + phrase.Hint(name, formats))
		}
		return nil
	})

	Choices(flags, "format", formats...)

	var endings []string
	stored := slices.DeleteFunc(slices.Clone(formats), func(format string) bool { return extensions[format] == "" })
	for _, format := range stored {
		endings = append(endings, extensions[format])
	}
	flags.FuncP("output", "o", "also write `FILE`, in the format of its extension: "+phrase.OneOf(endings)+"; .zst after it compresses; may repeat", func(path string) error {
		i := slices.Index(endings, formatEnding(path))
		if i < 0 {
			return errors.New("the extension sets the format, and must be " + phrase.OneOf(endings))
		}
		f.files = append(f.files, outputFile{path, stored[i]})
		return nil
	})
}

// Validate refuses an output that is one of the inputs.
func (f *Output) Validate(inputs []string) error {
	for _, file := range f.files {
		if err := RefuseOverwrite(file.path, inputs); err != nil {
			return err
		}
	}
	return nil
}

// Aside returns the stream for text that goes beside the result. In any format but
// these two, standard output must stay one document.
func (f *Output) Aside(s Streams) io.Writer {
	if f.Format == Table || f.Format == GitHub {
		return s.Out
	}
	return s.Err
}

// WriteFiles replaces each file of -o. A file that fails does not stop the rest.
func (f *Output) WriteFiles(write func(w io.Writer, format string) error) error {
	var first error
	for _, file := range f.files {
		err := WriteFile(file.path, func(w io.Writer) error { return write(w, file.format) })
		if _, statErr := os.Stat(filepath.Dir(file.path)); err != nil && errors.Is(statErr, os.ErrNotExist) {
			err = fmt.Errorf("%w; make the folder %s first", err, filepath.Dir(file.path))
		}
		if first == nil {
			first = err
		}
	}
	return first
}

// RemoveFiles deletes the files of -o, so that a run that dies leaves no earlier result. It
// empties one behind a link, and leaves a read-only one for the write to refuse.
func (f *Output) RemoveFiles() (err error) {
	for _, file := range f.files {
		info, statErr := os.Stat(file.path)
		if statErr != nil || !info.Mode().IsRegular() || info.Mode().Perm()&0o222 == 0 {
			continue
		}
		if _, notLink := os.Readlink(file.path); notLink == nil {
			err = errors.Join(err, os.Truncate(file.path, 0))
		} else {
			err = errors.Join(err, os.Remove(file.path))
		}
	}
	return err
}

// WriteAll writes the files, and then standard output.
func (f *Output) WriteAll(s Streams, write func(w io.Writer, format string, style render.Style) error) error {
	fileErr := f.WriteFiles(func(w io.Writer, format string) error { return write(w, format, render.Style{}) })
	return cmp.Or(fileErr, StdoutError(write(s.Out, f.Format, StyleOf(s.Out))))
}

// HasFile reports whether -o names a file of the given format.
func (f *Output) HasFile(format string) bool {
	return slices.ContainsFunc(f.files, func(file outputFile) bool { return file.format == format })
}

// Drop leaves out the files of a format, for which there is nothing to write. It reports whether there were any.
func (f *Output) Drop(format string) bool {
	had := f.HasFile(format)
	f.files = slices.DeleteFunc(f.files, func(file outputFile) bool { return file.format == format })
	return had
}

// Wants reports whether any output has the format.
func (f *Output) Wants(format string) bool { return f.Format == format || f.HasFile(format) }

// IsCompressed reports whether [WriteFile] compresses a file of that name.
func IsCompressed(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zst") }

// formatEnding returns the extension that gives a file's format: ".json" for "k.JSON.zst".
func formatEnding(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".zst"))
}

// WriteFile is like [files.Write], and compresses a file whose name ends in .zst.
func WriteFile(path string, fill func(io.Writer) error) error {
	if !IsCompressed(path) {
		return files.Write(path, fill)
	}
	return files.Write(path, func(w io.Writer) error {
		packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
		if err != nil {
			return err
		}
		return cmp.Or(fill(packed), packed.Close())
	})
}
