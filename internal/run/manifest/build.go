package manifest

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/tomlfile"
	"github.com/spillstat/spillstat/internal/run/backend"
)

const defaultTimeout = 2 * time.Minute

// A builder makes the cases of one [[case]]. It keeps the first error and goes on with harmless
// values, so that its callers need not check.
type builder struct {
	file      *tomlfile.File
	dir, path string
	point     point
	err       error
}

func (b *builder) fail(key, format string, args ...any) {
	if b.err == nil {
		b.err = b.file.Errorf(b.path+"."+key, format, args...)
	}
}

func (b *builder) locate(key, name string) string {
	name = b.text(key, name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.dir, name)
}

func (b *builder) build(text *caseText) Case {
	c := Case{Name: cmp.Or(text.Name, text.Kernel), Launch: b.launch("", text.launchText), Timeout: defaultTimeout}
	c.Name = b.text("name", c.Name)
	if b.point.label != "" {
		c.Name += "[" + b.point.label + "]"
	}
	c.Variant = b.buildLabel(text)
	c.Backends = b.backends(text.Backend, c.Launch)
	if text.Reference != nil {
		reference := *text.Reference
		reference.inherit(text.launchText)
		c.Reference = new(b.launch("reference.", reference))
		if r := c.Reference; r.Source == c.Source && r.Code == c.Code && r.Kernel == c.Kernel && r.Shape == c.Shape && slices.Equal(r.Options, c.Options) {
			b.fail("reference", "the reference is the case's own launch, so it would prove nothing")
		}
	}
	for i, arg := range text.Args {
		arg.Absolute, arg.Relative = cmp.Or(arg.Absolute, text.Absolute), cmp.Or(arg.Relative, text.Relative)
		c.Args = append(c.Args, b.arg(i, arg))
	}
	if text.Requires != nil {
		c.Requires = *text.Requires
	}
	for _, name := range c.Requires.Targets {
		if err := target.CheckName(name); err != nil {
			b.fail("requires.targets", "%v", err)
		}
	}
	if text.Timeout != "" {
		var err error
		if c.Timeout, err = time.ParseDuration(text.Timeout); err != nil || c.Timeout <= 0 {
			b.fail("timeout", `timeout must be a duration such as "30s", not %q`, text.Timeout)
		}
	}
	return c
}

func (b *builder) launch(prefix string, text launchText) (l Launch) {
	if (text.Source == "") == (text.Code == "") || text.Kernel == "" {
		b.fail(prefix+"kernel", "a case needs a kernel, and either a source to compile or built code")
	}
	l.Kernel = b.text(prefix+"kernel", text.Kernel)
	for _, option := range text.Options {
		l.Options = append(l.Options, b.text(prefix+"options", option))
	}
	key, path := "source", &l.Source
	if text.Code != "" {
		key, path = "code", &l.Code
	}
	*path = b.locate(prefix+key, cmp.Or(text.Code, text.Source))
	if info, err := os.Stat(*path); err != nil || !info.Mode().IsRegular() {
		b.fail(prefix+key, "%s is no file", *path)
	} else if info.Size() > maxProgramSize {
		b.fail(prefix+key, "%s is larger than the limit of %d GiB", *path, maxProgramSize>>30)
	}

	if text.Grid != nil && text.Threads != nil {
		b.fail(prefix+"threads", "give grid, which counts blocks, or threads, and not both")
	}
	s := &l.Shape
	s.Block = b.extent(prefix+"block", text.Block, s)
	s.Grid = b.extent(prefix+"grid", text.Grid, s)
	if text.Threads != nil {
		for i, threads := range b.extent(prefix+"threads", text.Threads, s) {
			s.Grid[i] = (threads + s.Block[i] - 1) / s.Block[i]
		}
	}
	if text.Shared != nil {
		s.SharedBytes = b.whole(prefix+"shared", text.Shared, 0, math.MaxInt32)
	}
	return l
}

// extent reads one to three sizes, and widens the shape's dimensions to them.
func (b *builder) extent(key string, value any, shape *backend.Shape) [3]int {
	sizes, isList := value.([]any)
	if !isList && value != nil {
		sizes = []any{value}
	}
	extent := [3]int{1, 1, 1}
	if len(sizes) > len(extent) {
		b.fail(key, "%s has at most three sizes", key)
		return extent
	}
	for i, size := range sizes {
		extent[i] = b.whole(key, size, 1, math.MaxInt32)
	}
	shape.Dimensions = max(shape.Dimensions, len(sizes), 1)
	return extent
}

var byExtension = map[string]backend.Name{
	".cl": backend.OpenCL, ".hip": backend.HIP, ".hsaco": backend.HIP, ".co": backend.HIP, ".hipfb": backend.HIP,
	".cu": backend.CUDA, ".cubin": backend.CUDA, ".fatbin": backend.CUDA, ".ptx": backend.CUDA,
}

func (b *builder) backends(value any, l Launch) (names []backend.Name) {
	list, isList := value.([]any)
	if !isList {
		list = []any{cmp.Or(value, any(byExtension[strings.ToLower(filepath.Ext(l.Source+l.Code))]))}
	}
	for _, item := range list {
		name := backend.Name(b.text("backend", fmt.Sprint(item)))
		if name != backend.HIP && name != backend.CUDA && name != backend.OpenCL || slices.Contains(names, name) {
			names = nil
			break
		}
		names = append(names, name)
	}
	if names == nil {
		b.fail("backend", `give backend as "hip", "cuda", "opencl" or a list of them, unless the file's extension tells`)
	}
	return names
}

// buildLabel rests on the case's name and on the variables that reach the compiler, and not on
// the options, which are what two runs are compared for.
func (b *builder) buildLabel(text *caseText) string {
	var parts []string
	if text.Name != "" && text.Name != text.Kernel {
		parts = append(parts, b.text("name", text.Name))
	}
	used := placeholder.FindAllString(fmt.Sprint(text.Source, " ", text.Code, text.Options), -1)
	for _, braced := range slices.Compact(slices.Sorted(slices.Values(used))) {
		name := strings.Trim(braced, "{}")
		if _, varies := text.Sweep[name].([]any); varies && !strings.Contains(text.Name, braced) && !strings.Contains(text.Kernel, braced) {
			parts = append(parts, fmt.Sprint(name, "=", b.point.values[name]))
		}
	}
	return strings.Join(parts, ",")
}

// keepBuildsThatDiffer clears the label of each kernel that its back ends build in only one way.
func keepBuildsThatDiffer(cases []Case) {
	first, differs := map[string]*Case{}, map[string]bool{}
	key := func(c *Case) string { return fmt.Sprint(c.Kernel, c.Backends) }
	for i := range cases {
		c := &cases[i]
		if other := first[key(c)]; other == nil {
			first[key(c)] = c
		} else if c.Source != other.Source || c.Code != other.Code || !slices.Equal(c.Options, other.Options) {
			differs[key(c)] = true
		}
	}
	for i := range cases {
		if c := &cases[i]; !differs[key(c)] {
			c.Variant = ""
		}
	}
}
