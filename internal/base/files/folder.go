package files

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A File is a regular file, a link that leads to none, or with Err a file or folder that
// cannot be read.
type File struct {
	Path string
	Size int64
	Link Link
	Err  error
}

// A Link says where a symbolic link leads.
type Link uint8

// The ends of a link.
const (
	Followed Link = iota // it leads to a file, or is no link
	ToFolder
	ToNothing
)

// Under returns what lies under dir, in lexical order. It follows links to files, but not those
// to folders, which can lead anywhere. What a killed write left is passed over.
func Under(dir string) (files []File) {
	// The separator makes the walk enter a root that is itself a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			files = append(files, File{Path: filepath.Clean(path), Err: err})
		} else if file, wanted := describe(path, entry); wanted {
			files = append(files, file)
		}
		return nil
	})
	return files
}

func describe(path string, entry fs.DirEntry) (_ File, wanted bool) {
	info, err := os.Stat(path)
	isLink := entry.Type()&fs.ModeSymlink != 0
	switch {
	case IsTemp(path):
		return File{}, false
	case err != nil && isLink:
		return File{Path: path, Link: ToNothing}, true
	case err != nil:
		return File{Path: path, Err: err}, entry.Type().IsRegular()
	case info.IsDir():
		return File{Path: path, Link: ToFolder}, isLink
	}
	return File{Path: path, Size: info.Size()}, info.Mode().IsRegular()
}
