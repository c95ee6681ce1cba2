package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

type file struct {
	path string
	mode fs.FileMode
	data []byte
}

func inFolder(folder string, files []file) (moved []file) {
	for _, f := range files {
		moved = append(moved, file{folder + "/" + f.path, f.mode, f.data})
	}
	return moved
}

// epoch is the time of every file, so that an archive depends on its content alone.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func tarball(w io.Writer, files []file) (err error) {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		headerErr := archive.WriteHeader(&tar.Header{Name: f.path, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: epoch})
		_, writeErr := archive.Write(f.data)
		err = errors.Join(err, headerErr, writeErr)
	}
	return errors.Join(err, archive.Close(), compressed.Close())
}

func zipFile(w io.Writer, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.path, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
