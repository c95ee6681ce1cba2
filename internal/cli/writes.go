package cli

import "slices"

// HasFile reports whether -o names a file of the given format.
func (f *Output) HasFile(format string) bool {
	return slices.ContainsFunc(f.files, func(file outputFile) bool { return file.format == format })
}
