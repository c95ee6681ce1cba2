// Package backend runs kernels through HIP, CUDA or OpenCL, loaded at run time.
//
// A runtime can crash or hang the process that loads it, so only a child process may
// open one. The current device belongs to a thread: lock the goroutine to its thread
// first, and stay on it. Nothing is ever released, since the child soon ends.
package backend

import "github.com/spillstat/spillstat/metrics"

// A Name names a back end.
type Name string

// The back ends.
const (
	HIP    Name = "hip"
	CUDA   Name = "cuda"
	OpenCL Name = "opencl"
)

// Libraries says where to find runtimes. The zero value searches the usual places.
type Libraries struct {
	ROCm  string            // an installation to try first
	Paths map[string]string // by one of LibraryNames: the only file to try
}

// LibraryNames lists the keys of [Libraries.Paths].
var LibraryNames = []string{"hip", "hiprtc", "comgr", "cuda", "nvrtc", "opencl"}

// A Library is one that was loaded.
type Library struct {
	Name    string // one of LibraryNames
	Path    string // of the file that the loader mapped, with links resolved
	Version string // empty if unknown
}

// A Runtime is an opened back end.
type Runtime interface {
	Library() Library
	// Devices lists every device. One that cannot be read has a Problem, and hides no other.
	// A machine with none gives an empty list and no error.
	Devices() ([]DeviceInfo, error)
	// Use makes current the device with that Index.
	Use(index int) (Device, error)
}

// DeviceInfo describes a device. What is unknown is zero.
type DeviceInfo struct {
	Backend Name
	Index   int
	Name    string
	Target  string // such as gfx90a:xnack- or sm_90
	PCI     string // dddd:bb:dd.f in lower case
	IsGPU   bool
	Problem string // why it cannot be used

	Memory      uint64 // bytes
	SharedBytes int    // the most that a block can have
	MaxThreads  int    // in a block
	WaveSize    int
	Alignment   int      // bytes, of the start of a buffer that a kernel is given
	Extensions  []string // of OpenCL
}

// A Device loads and runs kernels.
type Device interface {
	// Load returns the kernel with a symbol. HIP and CUDA take p.Image, and OpenCL
	// p.Source, or else p.Image as a program binary. A failed build is a *CompileError.
	Load(p Program, symbol string) (Kernel, error)
	// Alloc makes one allocation of guard+size+guard bytes, of which a kernel is given the
	// middle. guard is a multiple of the device's Alignment.
	Alloc(size, guard int) (Buffer, error)
}

// A Program is code to load.
type Program struct {
	Image  []byte // a code object, an offload bundle, a cubin, a fatbin or PTX
	Source Source
}

// A Buffer is device memory. Both calls block, and take the whole allocation, guards included.
type Buffer interface {
	Write(whole []byte) error
	Read(whole []byte) error
}

// A Kernel can be launched.
type Kernel interface {
	// Launch runs the kernel to its end, and returns the seconds between two device events.
	// Where the kernel's parameters are known, it refuses arguments of another number or size.
	Launch(shape Shape, args []Arg) (seconds float64, err error)
	// Resources returns what the runtime says of the kernel, which never includes spills.
	Resources() metrics.Kernel
}

// An OccupancyTeller is a [Kernel] of HIP or CUDA.
type OccupancyTeller interface {
	// ResidentBlocks returns how many blocks of a size the driver says fit on one multiprocessor.
	ResidentBlocks(threads int) (int, error)
}

// A Shape is the size of a launch.
type Shape struct {
	Grid, Block [3]int // blocks, and threads in each; from 1 to 2^31-1
	Dimensions  int    // 1 to 3, which OpenCL kernels can see
	SharedBytes int    // dynamic, for HIP and CUDA
}

// An Arg is one argument. Exactly one field is set.
type Arg struct {
	Buffer Buffer // of the kernel's device
	Value  []byte // a scalar of 1, 2, 4 or 8 bytes, little-endian
	Local  int    // the bytes of an OpenCL __local pointer
}

// A Source is a program to compile.
type Source struct {
	Path    string // names it in messages; its folder is searched for includes
	Text    string
	Options []string
}

// A Code is what hiprtc or NVRTC made.
type Code struct {
	Image     []byte
	Symbol    string           // of the kernel that was asked for
	Kernels   []metrics.Kernel // all in the image, with their spills
	Compilers []string         // as a report's provenance names them
	Libraries []Library        // that did the work
}

// A CompileError is a fault of the source or its options, and not of the machine.
type CompileError struct{ Log string }

func (e *CompileError) Error() string { return "the source does not compile:\n" + e.Log }

// An UnavailableError says that this machine lacks a library, a driver, or support for a target.
type UnavailableError struct{ Why string }

func (e *UnavailableError) Error() string { return e.Why }
