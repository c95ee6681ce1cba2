package amdgpu

// This file gives the operands of images, whose sizes depend on too many fields for a table.

import (
	"math/bits"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// An imageFormat says where an image instruction has its fields, after AMD's manuals.
type imageFormat struct {
	dimension, channels field
	halfAddress         field // a16
	halfData            field // d16
	returns             field // an atomic gives the old value
	data                field
	resource, sampler   field
	shift               uint8  // the two descriptors lack this many of their lowest bits
	unusual             uint64 // r128, tfe and lwe
	scattered           field  // each word of the address has its own field (NSA); without it, always
	addresses           []int  // the byte that holds each; the last one starts a range of the rest
}

func bitsAt(bit, size uint8) field { return field{bit: bit, size: size} }

var (
	imageOfGFX10 = imageFormat{
		dimension: bitsAt(3, 3), channels: bitsAt(8, 4), halfAddress: bitsAt(62, 1), halfData: bitsAt(63, 1), returns: bitsAt(13, 1),
		data: bitsAt(40, 8), resource: bitsAt(48, 5), sampler: bitsAt(53, 5), shift: 2, unusual: 1<<15 | 1<<16 | 1<<17,
		scattered: bitsAt(1, 2), addresses: []int{4, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19},
	}
	imageOfGFX11 = imageFormat{
		dimension: bitsAt(2, 3), channels: bitsAt(8, 4), halfAddress: bitsAt(16, 1), halfData: bitsAt(17, 1), returns: bitsAt(14, 1),
		data: bitsAt(40, 8), resource: bitsAt(48, 5), sampler: bitsAt(58, 5), shift: 2, unusual: 1<<15 | 1<<53 | 1<<54,
		scattered: bitsAt(0, 1), addresses: []int{4, 8, 9, 10, 11},
	}
	imageOfGFX12 = imageFormat{
		dimension: bitsAt(0, 3), channels: bitsAt(22, 4), halfAddress: bitsAt(6, 1), halfData: bitsAt(5, 1), returns: bitsAt(52, 1),
		data: bitsAt(32, 8), resource: bitsAt(41, 7), unusual: 1<<4 | 1<<55, addresses: []int{8, 9, 10, 11, 7},
	}
	sampleOfGFX12 = imageFormat{
		dimension: bitsAt(0, 3), channels: bitsAt(22, 4), halfAddress: bitsAt(6, 1), halfData: bitsAt(5, 1),
		data: bitsAt(32, 8), resource: bitsAt(41, 7), sampler: bitsAt(55, 7), unusual: 1<<3 | 1<<4 | 1<<40, addresses: []int{8, 9, 10, 11},
	}
)

// dimensions are 1D, 2D, 3D, a cube, arrays of 1D and 2D, and multisampled 2D and its array.
var dimensions = [8]struct{ coordinates, axes int }{{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}}

// imageFormat returns nil before gfx10, where only the descriptor in memory says how long the address is.
func (g *Generation) imageFormat(words uint64) *imageFormat {
	const samplePrefix = 0b111001
	switch {
	case g.number < 10:
		return nil
	case g.number == 10:
		return &imageOfGFX10
	case g.number == 11:
		return &imageOfGFX11
	case uint32(words)>>26 == samplePrefix:
		return &sampleOfGFX12
	}
	return &imageOfGFX12
}

// imageOperands appends the data, the address and the descriptors of a whole instruction.
func (g *Generation) imageOperands(to []isa.Operand, op *opcode, code []byte) (_ []isa.Operand, known bool) {
	words := twoWords(code)
	f := g.imageFormat(words)
	if f == nil || words&f.unusual != 0 {
		return to, false
	}
	to = g.imageData(to, f, op, words)

	fields := f.addresses
	if f.scattered.size > 0 && f.scattered.of(words) == 0 {
		fields = fields[:1]
	}
	left := f.addressWords(op.name, words)
	for i, at := range fields[:min(left, len(fields))] {
		if at >= len(code) {
			return to, false
		}
		count := 1
		if i == len(fields)-1 {
			count = left - i
		}
		to = append(to, isa.Operand{File: isa.Vector, Role: isa.Use, Address: true, Count: uint8(count), Number: uint16(code[at])})
	}

	resource := isa.Operand{Role: isa.Use, Address: true, Count: 8}
	known = g.setSource(&resource, &plainSource, f.resource.of(words)<<f.shift)
	to = append(to, resource)
	if strings.HasPrefix(op.name, "image_sample") || strings.HasPrefix(op.name, "image_gather") || op.name == "image_get_lod" {
		sampler := isa.Operand{Role: isa.Use, Count: 4}
		known = g.setSource(&sampler, &plainSource, f.sampler.of(words)<<f.shift) && known
		to = append(to, sampler)
	}
	return to, known
}

func (g *Generation) imageData(to []isa.Operand, f *imageFormat, op *opcode, words uint64) []isa.Operand {
	data := isa.Operand{File: isa.Vector, Role: isa.Def, Number: uint16(f.data.of(words))}
	data.Count = uint8(max(bits.OnesCount64(f.channels.of(words)), 1))
	if strings.HasPrefix(op.name, "image_gather") || op.name == "image_msaa_load" && g.number > 10 {
		data.Count = 4
	}
	if f.halfData.of(words) != 0 {
		data.Count = (data.Count + 1) / 2
	}
	old := data
	if op.class == isa.Write || op.class == isa.Atomic {
		data.Role = isa.Use
	}
	if op.class != isa.Atomic || f.returns.of(words) == 0 {
		return append(to, data)
	}
	if strings.HasSuffix(op.name, "cmpswap") {
		old.Count = (old.Count + 1) / 2
	}
	return append(to, data, old)
}

// addressWords returns how many registers the address takes. The parts of the name say what it
// holds beside the coordinates.
func (f *imageFormat) addressWords(name string, words uint64) (count int) {
	dimension := dimensions[f.dimension.of(words)]
	coordinates := dimension.coordinates
	for part := range strings.SplitSeq(name, "_") {
		switch part {
		case "o", "b", "c": // an offset, a bias, a depth to compare with
			count++
		case "l", "cl", "mip": // a level of detail
			coordinates++
		case "resinfo":
			coordinates = 1
		case "d", "cd": // two gradients
			if strings.HasSuffix(name, "_g16") {
				count += 2 * ((dimension.axes + 1) / 2)
			} else {
				count += 2 * dimension.axes
			}
		}
	}
	if f.halfAddress.of(words) != 0 {
		return count + (coordinates+1)/2
	}
	return count + coordinates
}
