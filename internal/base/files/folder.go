package files

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A File is a regular file, or with Err a file or folder that cannot be read.
type File struct {
	Path string
	Size int64
	Err  error
}

// Under returns what lies under dir, in lexical order. It follows links to files. Those
// to folders can lead anywhere, and get a warning. What a killed write left is passed over.
func Under(dir string) (files []File, warnings []string) {
	// The separator makes the walk enter a root that is itself a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			files = append(files, File{Path: filepath.Clean(path), Err: err})
		} else if IsTemp(path) {
			return nil
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, File{Path: path, Size: info.Size()})
		} else if err != nil && entry.Type().IsRegular() {
			files = append(files, File{Path: path, Err: err})
		} else if entry.Type()&fs.ModeSymlink != 0 && (err != nil || info.IsDir()) {
			warnings = append(warnings, path+": passed over, because it is a link to a folder or to nothing")
		}
		return nil
	})
	return files, warnings
}
