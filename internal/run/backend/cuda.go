//go:build linux

package backend

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/spillstat/spillstat/metrics"
)

// The constants of cuda.h.
const (
	cudaMaxThreadsPerBlock           = 1
	cudaMaxSharedMemoryPerBlock      = 8
	cudaWarpSize                     = 10
	cudaCapabilityMajor              = 75
	cudaCapabilityMinor              = 76
	cudaMaxSharedMemoryPerBlockOptIn = 97

	cudaFunctionMaxDynamicShared = 8
	cudaInvalidValue             = 1
)

type cudaDriver struct {
	driver
	errorName            func(status int32, name **byte) int32
	retainContext        func(context *uintptr, device int32) int32
	setContext           func(context uintptr) int32
	setFunctionAttribute func(function uintptr, attribute, value int32) int32
	paramInfo            func(function, index uintptr, offset, size *uintptr) int32 // nil in older drivers
}

func openCUDA(libs Libraries) (Runtime, error) {
	l, err := load("cuda", libs)
	if err != nil {
		return nil, err
	}
	r := &cudaDriver{}
	r.name, r.vendor = CUDA, r
	l.bind(&r.init, "cuInit")
	l.bind(&r.deviceCount, "cuDeviceGetCount")
	l.bind(&r.deviceGet, "cuDeviceGet")
	l.bind(&r.deviceName, "cuDeviceGetName")
	l.bind(&r.busID, "cuDeviceGetPCIBusId")
	l.bind(&r.attribute, "cuDeviceGetAttribute")
	l.bind(&r.loadModule, "cuModuleLoadData")
	l.bind(&r.getFunction, "cuModuleGetFunction")
	l.bind(&r.functionAttribute, "cuFuncGetAttribute")
	// Without _v2, these four take 32-bit sizes.
	l.bind(&r.totalMemory, "cuDeviceTotalMem_v2")
	l.bind(&r.alloc, "cuMemAlloc_v2")
	l.bind(&r.toDevice, "cuMemcpyHtoD_v2")
	l.bind(&r.toHost, "cuMemcpyDtoH_v2")
	l.bind(&r.launch, "cuLaunchKernel")
	l.bind(&r.createEvent, "cuEventCreate")
	l.bind(&r.recordEvent, "cuEventRecord")
	l.bind(&r.synchronizeEvent, "cuEventSynchronize")
	l.bind(&r.elapsedMillisecond, "cuEventElapsedTime_v2", "cuEventElapsedTime")
	l.bind(&r.errorName, "cuGetErrorName")
	l.bind(&r.retainContext, "cuDevicePrimaryCtxRetain")
	l.bind(&r.setContext, "cuCtxSetCurrent")
	l.bind(&r.setFunctionAttribute, "cuFuncSetAttribute")
	l.optional(&r.residentBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor")
	l.optional(&r.paramInfo, "cuFuncGetParamInfo")
	return r.start(l)
}

func (r *cudaDriver) statusName(status int32) string {
	var name *byte
	r.errorName(status, &name)
	return unix.BytePtrToString(name)
}

func (r *cudaDriver) makeCurrent(device int32) int32 {
	var context uintptr
	if status := r.retainContext(&context, device); status != 0 {
		return status
	}
	return r.setContext(context)
}

func (r *cudaDriver) describe(d *DeviceInfo, device int32) error {
	d.MaxThreads, d.WaveSize = r.figure(cudaMaxThreadsPerBlock, device), r.figure(cudaWarpSize, device)
	d.SharedBytes = max(r.figure(cudaMaxSharedMemoryPerBlock, device), r.figure(cudaMaxSharedMemoryPerBlockOptIn, device))
	var capability [2]int32
	for i, attribute := range []int32{cudaCapabilityMajor, cudaCapabilityMinor} {
		if status := r.attribute(&capability[i], attribute, device); status != 0 {
			return r.failure("read the device's compute capability", status)
		}
	}
	d.Target = fmt.Sprintf("sm_%d%d", capability[0], capability[1])
	return nil
}

// adopt asks the driver for the parameters if the image does not give them, as PTX does not.
func (r *cudaDriver) adopt(k *driverKernel) {
	if k.params != nil || r.paramInfo == nil {
		return
	}
	params := []param{}
	for {
		var offset, size uintptr
		if status := r.paramInfo(k.handle, uintptr(len(params)), &offset, &size); status == cudaInvalidValue {
			k.params = params
			return
		} else if status != 0 {
			return
		}
		params = append(params, param{size: int(size)})
	}
}

func (r *cudaDriver) prepare(k *driverKernel, shape Shape, values [][]byte, pin func([]byte) uintptr) (params, extra []uintptr, err error) {
	const unasked = 48 << 10 // static and dynamic shared memory together
	if static, _ := k.resources.Get(metrics.LDS); shape.SharedBytes > 0 && static+shape.SharedBytes > unasked {
		if status := r.setFunctionAttribute(k.handle, cudaFunctionMaxDynamicShared, int32(shape.SharedBytes)); status != 0 {
			return nil, nil, r.failure(fmt.Sprintf("give %s %d bytes of shared memory", k.resources.Name, shape.SharedBytes), status)
		}
	}
	for _, value := range values {
		params = append(params, pin(value))
	}
	return params, nil, nil
}
