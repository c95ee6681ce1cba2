//go:build linux

package backend

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// A driver is HIP or CUDA's driver API. Most of their calls differ only in name.
type driver struct {
	name    Name
	library Library

	init               func(flags uint32) int32
	deviceCount        func(n *int32) int32
	deviceGet          func(device *int32, index int32) int32
	deviceName, busID  func(text []byte, size, device int32) int32
	totalMemory        func(size *uintptr, device int32) int32
	attribute          func(value *int32, attribute, device int32) int32
	loadModule         func(module *uintptr, image []byte) int32
	getFunction        func(function *uintptr, module uintptr, symbol string) int32
	functionAttribute  func(value *int32, attribute int32, function uintptr) int32
	residentBlocks     func(blocks *int32, function uintptr, threads int32, shared uintptr) int32 // may be nil
	alloc              func(address *uintptr, size uintptr) int32
	toDevice           func(address uintptr, host []byte, size uintptr) int32
	toHost             func(host []byte, address, size uintptr) int32
	launch             func(function uintptr, gx, gy, gz, bx, by, bz, shared uint32, stream uintptr, params, extra []uintptr) int32
	createEvent        func(event *uintptr, flags uint32) int32
	recordEvent        func(event, stream uintptr) int32
	synchronizeEvent   func(event uintptr) int32
	elapsedMillisecond func(elapsed *float32, start, stop uintptr) int32

	vendor
	empty bool // the driver has no devices, and takes no further calls
}

// A vendor does what HIP and CUDA do differently.
type vendor interface {
	statusName(status int32) string
	describe(d *DeviceInfo, device int32) error
	makeCurrent(device int32) int32
	// adopt completes a kernel that has just been loaded.
	adopt(k *driverKernel)
	// prepare returns the last two arguments of a launch, with addresses from pin.
	prepare(k *driverKernel, shape Shape, values [][]byte, pin func([]byte) uintptr) (params, extra []uintptr, err error)
}

// The statuses and function attributes that HIP and CUDA share.
const (
	statusNoDevice = 100
	statusNotFound = 500

	functionSharedBytes = 1
	functionLocalBytes  = 3
	functionRegisters   = 4
)

// allocAlignment is the least that hipMalloc and cuMemAlloc give.
const allocAlignment = 256

func (r *driver) failure(what string, status int32) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s: %s (%d)", what, cmp.Or(r.statusName(status), "unknown status"), status)
}

func (r *driver) start(l *library) (Runtime, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	r.library = l.Library
	status := r.init(0)
	r.empty = status == statusNoDevice
	if status != 0 && !r.empty {
		return nil, unavailable("%s: %v", l.Path, r.failure("start the driver", status))
	}
	return r, nil
}

func (r *driver) Library() Library { return r.library }

func (r *driver) count() (int, error) {
	var n int32
	if r.empty {
		return 0, nil
	} else if status := r.deviceCount(&n); status != statusNoDevice {
		return int(n), r.failure("count the devices", status)
	}
	return 0, nil
}

func (r *driver) Devices() ([]DeviceInfo, error) {
	n, err := r.count()
	if err != nil {
		return nil, err
	}
	devices := make([]DeviceInfo, n)
	for i := range devices {
		if _, err := r.read(&devices[i], i); err != nil {
			devices[i].Problem = err.Error()
		}
	}
	return devices, nil
}

func (r *driver) read(d *DeviceInfo, index int) (device int32, err error) {
	*d = DeviceInfo{Backend: r.name, Index: index, IsGPU: true, Alignment: allocAlignment}
	if status := r.deviceGet(&device, int32(index)); status != 0 {
		return 0, r.failure("find the device", status)
	}
	text := func(get func([]byte, int32, int32) int32) (string, int32) {
		buffer := make([]byte, 256)
		status := get(buffer, int32(len(buffer)-1), device)
		return binfile.CString(buffer), status
	}
	if id, status := text(r.busID); status == 0 {
		d.PCI = strings.ToLower(id)
		if len(d.PCI) == len("0000dddd:bb:dd.f") {
			d.PCI = strings.TrimPrefix(d.PCI, "0000")
		}
	}
	if size := uintptr(0); r.totalMemory(&size, device) == 0 {
		d.Memory = uint64(size)
	}
	var status int32
	d.Name, status = text(r.deviceName)
	if status != 0 {
		return 0, r.failure("read the device's name", status)
	}
	return device, r.describe(d, device)
}

// figure returns an attribute of a device, or 0 if it is unknown.
func (r *driver) figure(attribute, device int32) int {
	if value := int32(0); r.attribute(&value, attribute, device) == 0 {
		return int(value)
	}
	return 0
}

func (r *driver) Use(index int) (Device, error) {
	n, err := r.count()
	if err != nil {
		return nil, err
	} else if index < 0 || index >= n {
		return nil, noDevice(r.name, index, n)
	}
	d := &driverDevice{driver: r}
	device, err := r.read(&d.info, index)
	if err != nil {
		return nil, err
	}
	if status := r.makeCurrent(device); status != 0 {
		return nil, r.failure(fmt.Sprintf("use device %d", index), status)
	}
	if status := cmp.Or(r.createEvent(&d.begin, 0), r.createEvent(&d.end, 0)); status != 0 {
		return nil, r.failure("create an event", status)
	}
	return d, nil
}

type driverDevice struct {
	*driver
	info       DeviceInfo
	begin, end uintptr // events
}

func (d *driverDevice) Alloc(size, guard int) (Buffer, error) {
	b := &driverBuffer{device: d, guard: guard}
	if status := d.alloc(&b.address, uintptr(size+2*guard)); status != 0 {
		return nil, d.failure(fmt.Sprintf("allocate %d bytes", size+2*guard), status)
	}
	return b, nil
}

type driverBuffer struct {
	device  *driverDevice
	address uintptr
	guard   int
}

func (b *driverBuffer) Write(whole []byte) error {
	return b.device.failure("copy to the device", b.device.toDevice(b.address, whole, uintptr(len(whole))))
}

func (b *driverBuffer) Read(whole []byte) error {
	return b.device.failure("copy from the device", b.device.toHost(whole, b.address, uintptr(len(whole))))
}
