//go:build !unix

package files

// Lock does nothing on this system, which cannot lock a folder.
func Lock(string) (unlock func()) { return func() {} }
