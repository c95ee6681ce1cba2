//go:build linux

package backend

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

type clRuntime struct {
	clAPI
	library Library
	ids     []uintptr // of devices
	devices []DeviceInfo
}

func openOpenCL(libs Libraries) (Runtime, error) {
	l, err := load("opencl", libs)
	if err != nil {
		return nil, err
	}
	r := &clRuntime{library: l.Library}
	if err := r.bind(l); err != nil {
		return nil, err
	}
	platforms, status := clList(r.getPlatformIDs)
	if status == clPlatformNotFoundKHR || status == 0 && len(platforms) == 0 {
		return nil, unavailable("%s finds no OpenCL driver; PoCL (pocl-opencl-icd) is one that runs on the CPU", l.Path)
	} else if status != 0 {
		return nil, unavailable("%s: %v", l.Path, clError("list the OpenCL platforms", status))
	}
	for _, platform := range platforms {
		ids, status := clList(func(n uint32, ids []uintptr, count *uint32) int32 {
			return r.getDeviceIDs(platform, clDeviceTypeAll, n, ids, count)
		})
		if status != 0 && status != clDeviceNotFound {
			r.add(0, DeviceInfo{Name: r.platformInfo.of(platform, clPlatformName).text(), Problem: clError("list the platform's devices", status).Error()})
		}
		for _, id := range ids {
			r.add(id, r.describe(id))
		}
	}
	return r, nil
}

func clList(get func(n uint32, ids []uintptr, count *uint32) int32) ([]uintptr, int32) {
	var n uint32
	if status := get(0, nil, &n); status != 0 || n == 0 {
		return nil, status
	}
	ids := make([]uintptr, n)
	if status := get(n, ids, nil); status != 0 {
		return nil, status
	}
	return ids, 0
}

func (r *clRuntime) add(id uintptr, d DeviceInfo) {
	d.Backend, d.Index = OpenCL, len(r.ids)
	r.ids, r.devices = append(r.ids, id), append(r.devices, d)
}

func (r *clRuntime) describe(id uintptr) DeviceInfo {
	get := func(param uint32) clValue { return r.deviceInfo.of(id, param) }
	name, kind, available := get(clDeviceName), get(clDeviceType), get(clDeviceAvailable)
	d := DeviceInfo{
		Name:        strings.TrimSpace(name.text()),
		IsGPU:       kind.number()&clDeviceTypeGPU != 0,
		Memory:      get(clDeviceGlobalMemSize).number(),
		SharedBytes: int(get(clDeviceLocalMemSize).number()),
		MaxThreads:  int(get(clDeviceMaxWorkGroupSize).number()),
		Alignment:   int(get(clDeviceMemBaseAddrAlign).number() / 8),
		Extensions:  strings.Fields(get(clDeviceExtensions).text()),
	}
	if err := clError("read the device", cmp.Or(name.status, kind.status, available.status)); err != nil {
		d.Problem = err.Error()
	} else if available.number() == 0 {
		d.Problem = "the driver says that the device is not available"
	}

	if d.IsGPU && strings.HasPrefix(d.Name, "gfx") { // as AMD's driver names devices
		d.Target, d.WaveSize = strings.Fields(d.Name)[0], int(get(clDeviceWavefrontWidthAMD).number())
		d.Name = cmp.Or(get(clDeviceBoardNameAMD).text(), d.Name)
	}
	if slices.Contains(d.Extensions, "cl_nv_device_attribute_query") {
		if major, minor := get(clDeviceComputeCapabilityMajorNV), get(clDeviceComputeCapabilityMinorNV); major.status == 0 && minor.status == 0 {
			d.Target = fmt.Sprintf("sm_%d%d", major.number(), minor.number())
		}
		d.WaveSize = int(get(clDeviceWarpSizeNV).number())
	}
	if slices.Contains(d.Extensions, "cl_khr_pci_bus_info") {
		var pci [4]uint32
		if _, err := binary.Decode(get(clDevicePCIBusInfoKHR).data, binary.LittleEndian, &pci); err == nil {
			d.PCI = fmt.Sprintf("%04x:%02x:%02x.%x", pci[0], pci[1], pci[2], pci[3])
		}
	}
	return d
}

func (r *clRuntime) Library() Library { return r.library }

func (r *clRuntime) Devices() ([]DeviceInfo, error) { return slices.Clone(r.devices), nil }

func (r *clRuntime) Use(index int) (Device, error) {
	if index < 0 || index >= len(r.ids) {
		return nil, noDevice(OpenCL, index, len(r.ids))
	}
	d := &clDevice{clAPI: &r.clAPI, id: r.ids[index], info: r.devices[index]}
	if d.info.Problem != "" {
		return nil, fmt.Errorf("cannot use device %d: %s", index, d.info.Problem)
	}
	var status int32
	d.context = r.createContext(0, 1, new(d.id), 0, 0, &status)
	if status != 0 {
		return nil, clError("create a context", status)
	}
	d.queue = r.createCommandQueue(d.context, d.id, clQueueProfilingEnable, &status)
	if status != 0 {
		return nil, clError("create a queue", status)
	}
	return d, nil
}

type clDevice struct {
	*clAPI
	id, context, queue uintptr
	info               DeviceInfo
}

func (d *clDevice) Alloc(size, guard int) (Buffer, error) {
	var status int32
	b := &clBuffer{device: d}
	b.whole = d.createBuffer(d.context, clMemReadWrite, uintptr(size+2*guard), 0, &status)
	if status == 0 {
		b.middle = d.createSubBuffer(b.whole, clMemReadWrite, clBufferCreateTypeRegion, &[2]uintptr{uintptr(guard), uintptr(size)}, &status)
	}
	if status != 0 {
		return nil, clError(fmt.Sprintf("allocate %d bytes", size+2*guard), status)
	}
	return b, nil
}

type clBuffer struct {
	device        *clDevice
	whole, middle uintptr
}

func (b *clBuffer) Write(whole []byte) error {
	return b.copy("copy to the device", b.device.write, whole)
}
func (b *clBuffer) Read(whole []byte) error {
	return b.copy("copy from the device", b.device.read, whole)
}

func (b *clBuffer) copy(what string, call clCopy, whole []byte) error {
	const blocking = 1
	return clError(what, call(b.device.queue, b.whole, blocking, 0, uintptr(len(whole)), whole, 0, nil, nil))
}
