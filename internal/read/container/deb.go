package container

import (
	"errors"
	"io"
	"strings"
)

// DebMagic starts a Debian package, which has the form of a static library.
const DebMagic = ArchiveMagic + "debian-binary"

// Deb lists the archives in a Debian package.
func Deb(r *io.SectionReader, visit func(Part) error) error {
	hasData := false
	err := Archive(r, func(part Part) error {
		hasData = hasData || strings.HasPrefix(part.Label, "data.tar")
		return visit(part)
	})
	if err == nil && !hasData {
		return errors.New("it has no data.tar")
	}
	return err
}
