//go:build linux

package backend

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// The constants of CL/cl.h and CL/cl_ext.h.
const (
	clDeviceNotFound       = -1
	clBuildProgramFailure  = -11
	clInvalidBuildOptions  = -43
	clInvalidKernelName    = -46
	clPlatformNotFoundKHR  = -1001
	clDeviceTypeGPU        = 4
	clDeviceTypeAll        = 0xFFFFFFFF
	clQueueProfilingEnable = 2
	clMemReadWrite         = 1

	clPlatformName                   = 0x0902
	clDeviceType                     = 0x1000
	clDeviceMaxWorkGroupSize         = 0x1004
	clDeviceMemBaseAddrAlign         = 0x1019
	clDeviceGlobalMemSize            = 0x101F
	clDeviceLocalMemSize             = 0x1023
	clDeviceAvailable                = 0x1027
	clDeviceName                     = 0x102B
	clDeviceExtensions               = 0x1030
	clProgramKernelNames             = 0x1168
	clProgramBuildLog                = 0x1183
	clKernelNumArgs                  = 0x1191
	clKernelArgAddressQualifier      = 0x1196
	clKernelArgTypeName              = 0x1198
	clKernelArgAddressLocal          = 0x119C
	clKernelArgAddressPrivate        = 0x119E
	clKernelLocalMemSize             = 0x11B2
	clKernelPrivateMemSize           = 0x11B4
	clBufferCreateTypeRegion         = 0x1220
	clProfilingCommandStart          = 0x1282
	clProfilingCommandEnd            = 0x1283
	clDeviceComputeCapabilityMajorNV = 0x4000
	clDeviceComputeCapabilityMinorNV = 0x4001
	clDeviceWarpSizeNV               = 0x4003
	clDeviceBoardNameAMD             = 0x4038
	clDeviceWavefrontWidthAMD        = 0x4043
	clDevicePCIBusInfoKHR            = 0x410F
)

var clStatusNames = map[int32]string{
	-2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE", -4: "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	-5: "CL_OUT_OF_RESOURCES", -6: "CL_OUT_OF_HOST_MEMORY", -11: "CL_BUILD_PROGRAM_FAILURE",
	-13: "CL_MISALIGNED_SUB_BUFFER_OFFSET", -14: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	-30: "CL_INVALID_VALUE", -33: "CL_INVALID_DEVICE", -38: "CL_INVALID_MEM_OBJECT", -42: "CL_INVALID_BINARY",
	-43: "CL_INVALID_BUILD_OPTIONS", -50: "CL_INVALID_ARG_VALUE", -51: "CL_INVALID_ARG_SIZE",
	-52: "CL_INVALID_KERNEL_ARGS", -54: "CL_INVALID_WORK_GROUP_SIZE", -55: "CL_INVALID_WORK_ITEM_SIZE",
	-61: "CL_INVALID_BUFFER_SIZE", -63: "CL_INVALID_GLOBAL_WORK_SIZE",
}

func clError(what string, status int32) error {
	if status == 0 {
		return nil
	} else if name, ok := clStatusNames[status]; ok {
		return fmt.Errorf("cannot %s: %s (%d)", what, name, status)
	}
	return fmt.Errorf("cannot %s: OpenCL status %d", what, status)
}

type (
	// The clGet…Info calls, about one object and about a pair.
	clGet  func(object uintptr, param uint32, size uintptr, value []byte, sizeOut *uintptr) int32
	clGet2 func(object, other uintptr, param uint32, size uintptr, value []byte, sizeOut *uintptr) int32

	clCopy func(queue, mem uintptr, blocking uint32, offset, size uintptr, host []byte, waits uint32, waitList, event *uintptr) int32
)

// clAPI holds the calls of OpenCL 1.2 that are used.
type clAPI struct {
	getPlatformIDs          func(n uint32, platforms []uintptr, count *uint32) int32
	getDeviceIDs            func(platform uintptr, kind uint64, n uint32, devices []uintptr, count *uint32) int32
	createContext           func(properties uintptr, n uint32, devices *uintptr, notify, data uintptr, status *int32) uintptr
	createCommandQueue      func(context, device uintptr, properties uint64, status *int32) uintptr
	createProgramWithSource func(context uintptr, n uint32, texts **byte, lengths *uintptr, status *int32) uintptr
	createProgramWithBinary func(context uintptr, n uint32, devices, lengths *uintptr, images **byte, statuses, status *int32) uintptr
	buildProgram            func(program uintptr, n uint32, devices *uintptr, options string, notify, data uintptr) int32
	createKernel            func(program uintptr, name string, status *int32) uintptr
	createBuffer            func(context uintptr, flags uint64, size, host uintptr, status *int32) uintptr
	createSubBuffer         func(mem uintptr, flags uint64, kind uint32, region *[2]uintptr, status *int32) uintptr
	setKernelArg            func(kernel uintptr, index uint32, size uintptr, value unsafe.Pointer) int32
	enqueueNDRangeKernel    func(queue, kernel uintptr, dimensions uint32, offset, global, local *[3]uintptr, waits uint32, waitList, event *uintptr) int32
	waitForEvents           func(n uint32, events *uintptr) int32
	releaseEvent            func(event uintptr) int32
	write, read             clCopy

	platformInfo, deviceInfo, programInfo, kernelInfo, profilingInfo clGet
	buildInfo, workGroupInfo, argInfo                                clGet2
}

func (c *clAPI) bind(l *library) error {
	l.bind(&c.getPlatformIDs, "clGetPlatformIDs")
	l.bind(&c.getDeviceIDs, "clGetDeviceIDs")
	l.bind(&c.createContext, "clCreateContext")
	l.bind(&c.createCommandQueue, "clCreateCommandQueue")
	l.bind(&c.createProgramWithSource, "clCreateProgramWithSource")
	l.bind(&c.createProgramWithBinary, "clCreateProgramWithBinary")
	l.bind(&c.buildProgram, "clBuildProgram")
	l.bind(&c.createKernel, "clCreateKernel")
	l.bind(&c.createBuffer, "clCreateBuffer")
	l.bind(&c.createSubBuffer, "clCreateSubBuffer")
	l.bind(&c.setKernelArg, "clSetKernelArg")
	l.bind(&c.enqueueNDRangeKernel, "clEnqueueNDRangeKernel")
	l.bind(&c.waitForEvents, "clWaitForEvents")
	l.bind(&c.releaseEvent, "clReleaseEvent")
	l.bind(&c.write, "clEnqueueWriteBuffer")
	l.bind(&c.read, "clEnqueueReadBuffer")
	l.bind(&c.platformInfo, "clGetPlatformInfo")
	l.bind(&c.deviceInfo, "clGetDeviceInfo")
	l.bind(&c.programInfo, "clGetProgramInfo")
	l.bind(&c.kernelInfo, "clGetKernelInfo")
	l.bind(&c.profilingInfo, "clGetEventProfilingInfo")
	l.bind(&c.buildInfo, "clGetProgramBuildInfo")
	l.bind(&c.workGroupInfo, "clGetKernelWorkGroupInfo")
	l.bind(&c.argInfo, "clGetKernelArgInfo")
	return l.check()
}

// A clValue is the answer to a query, and is empty if that failed.
type clValue struct {
	data   []byte
	status int32
}

func (get clGet) of(object uintptr, param uint32) clValue {
	var size uintptr
	if status := get(object, param, 0, nil, &size); status != 0 || size == 0 {
		return clValue{status: status}
	}
	data := make([]byte, size)
	if status := get(object, param, size, data, nil); status != 0 {
		return clValue{status: status}
	}
	return clValue{data: data}
}

func (get clGet2) of(object, other uintptr, param uint32) clValue {
	return clGet(func(object uintptr, param uint32, size uintptr, value []byte, sizeOut *uintptr) int32 {
		return get(object, other, param, size, value, sizeOut)
	}).of(object, param)
}

func (v clValue) text() string { return binfile.CString(v.data) }

func (v clValue) number() uint64 {
	var wide [8]byte
	copy(wide[:], v.data)
	return binary.LittleEndian.Uint64(wide[:])
}
