package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/spillstat/spillstat/internal/base/files"
)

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
