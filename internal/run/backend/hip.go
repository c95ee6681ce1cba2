//go:build linux

package backend

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"regexp"
)

// The constants of hip/hip_runtime_api.h.
const (
	hipMaxThreadsPerBlock      = 56
	hipMaxSharedMemoryPerBlock = 74
	hipWarpSize                = 87

	hipLaunchBuffer, hipLaunchSize, hipLaunchEnd = 1, 2, 3
)

type hipDriver struct {
	driver
	errorName  func(status int32) string
	setDevice  func(device int32) int32
	properties func(out []byte, device int32) int32
}

func openHIP(libs Libraries) (Runtime, error) {
	l, err := load("hip", libs)
	if err != nil {
		return nil, err
	}
	r := &hipDriver{}
	r.name, r.vendor = HIP, r
	l.bind(&r.init, "hipInit")
	l.bind(&r.deviceCount, "hipGetDeviceCount")
	l.bind(&r.deviceGet, "hipDeviceGet")
	l.bind(&r.deviceName, "hipDeviceGetName")
	l.bind(&r.busID, "hipDeviceGetPCIBusId")
	l.bind(&r.totalMemory, "hipDeviceTotalMem")
	l.bind(&r.attribute, "hipDeviceGetAttribute")
	l.bind(&r.loadModule, "hipModuleLoadData")
	l.bind(&r.getFunction, "hipModuleGetFunction")
	l.bind(&r.functionAttribute, "hipFuncGetAttribute")
	l.bind(&r.alloc, "hipMalloc")
	l.bind(&r.toDevice, "hipMemcpyHtoD")
	l.bind(&r.toHost, "hipMemcpyDtoH")
	l.bind(&r.launch, "hipModuleLaunchKernel")
	l.bind(&r.createEvent, "hipEventCreateWithFlags")
	l.bind(&r.recordEvent, "hipEventRecord")
	l.bind(&r.synchronizeEvent, "hipEventSynchronize")
	l.bind(&r.elapsedMillisecond, "hipEventElapsedTime")
	l.bind(&r.errorName, "hipGetErrorName")
	l.bind(&r.setDevice, "hipSetDevice")
	l.bind(&r.properties, "hipGetDevicePropertiesR0600", "hipGetDeviceProperties")
	l.optional(&r.residentBlocks, "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor")
	opened, err := r.start(l)
	if err != nil && l.check() == nil {
		// HIP has one status for most causes, and this is the usual one.
		if f, cause := os.OpenFile("/dev/kfd", os.O_RDWR, 0); cause == nil {
			defer f.Close()
		} else {
			err = unavailable("%v; %v", err, cause)
		}
	}
	return opened, err
}

func (r *hipDriver) statusName(status int32) string { return r.errorName(status) }
func (r *hipDriver) makeCurrent(device int32) int32 { return r.setDevice(device) }
func (r *hipDriver) adopt(*driverKernel)            {}

// gcnArchName moved within hipDeviceProp_t in ROCm 6. In any layout it is the only text after
// the name and the UUID.
var gcnArchName = regexp.MustCompile(`(gfx[\w:+-]+)\x00`)

func (r *hipDriver) describe(d *DeviceInfo, device int32) error {
	const room, nameAndUUID = 8192, 256 + 16
	d.MaxThreads, d.SharedBytes, d.WaveSize = r.figure(hipMaxThreadsPerBlock, device), r.figure(hipMaxSharedMemoryPerBlock, device), r.figure(hipWarpSize, device)
	properties := make([]byte, room)
	if status := r.properties(properties, device); status != 0 {
		return r.failure("read the device's properties", status)
	}
	if m := gcnArchName.FindSubmatch(properties[nameAndUUID:]); m != nil {
		d.Target = string(m[1])
	}
	return nil
}

// prepare packs the arguments into one buffer, which every version of HIP takes.
func (r *hipDriver) prepare(k *driverKernel, shape Shape, values [][]byte, pin func([]byte) uintptr) (params, extra []uintptr, err error) {
	for i := range shape.Grid {
		if shape.Grid[i]*shape.Block[i] > math.MaxUint32 {
			return nil, nil, fmt.Errorf("cannot launch %s: HIP takes fewer than 2^32 threads in each dimension", k.resources.Name)
		}
	}
	var packed []byte
	for i, value := range values {
		offset := (len(packed) + len(value) - 1) / len(value) * len(value)
		if k.params != nil {
			offset = max(k.params[i].offset, len(packed))
		}
		packed = append(append(packed, make([]byte, offset-len(packed))...), value...)
	}
	if len(packed) == 0 {
		return nil, nil, nil
	}
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(packed)))
	return nil, []uintptr{hipLaunchBuffer, pin(packed), hipLaunchSize, pin(size), hipLaunchEnd}, nil
}
