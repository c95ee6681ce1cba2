package compiler

import "io"

// A Witness is an input that learns its compilers while package amdgpu reads it. That
// saves a second pass, and keeps the names out of the public signatures there.
type Witness struct {
	io.Reader   // for text
	io.ReaderAt // for a binary
	Names       []string
}

// Tell gives names to input, if that is a Witness.
func Tell(input any, names []string) {
	if w, ok := input.(*Witness); ok {
		w.Names = keep(w.Names, names)
	}
}
