package metrics

// An Origin is the file that a kernel was read from. It says nothing about the kernel itself, so
// [Compare] passes over it, and a stored report leaves it out.
type Origin struct {
	File    string // such as "build/k.so", or "k.whl(pkg/k.so)" for a member of an archive
	Path    string // what to open to read it again, such as "k.whl"
	Part    string // the code object or cubin inside File, as messages name it; empty if File has no parts
	HasCode bool   // it is a binary or assembly, and not a log or a report
}
