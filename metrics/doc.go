// Package metrics models the resources that a compiled GPU kernel uses.
//
// A [Kernel] holds one figure for each [Metric]. Clang, for example, reports
// them like this:
//
//	model.hip:8:1: remark: Function Name: axpy
//	model.hip:8:1: remark:     VGPRs: 3
//	model.hip:8:1: remark:     VGPRs Spill: 0
//
// No input holds every metric, so a figure can be unknown, which is never the
// same as zero. Evidence that an input should hold and does not is a [Gap].
//
// Packages remark, amdgpu and nvidia read logs and binaries into this model, and
// package scan reads any supported input.
package metrics
