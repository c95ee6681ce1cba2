package srcedit

// This file edits the attributes that limit a kernel's registers.

import (
	"fmt"
	"slices"
	"strconv"
)

// The attributes, by what they limit.
var (
	launchBounds = []string{"__launch_bounds__", "launch_bounds"}
	blockSizes   = []string{"amdgpu_flat_work_group_size"}
	waves        = []string{"amdgpu_waves_per_eu"}
	registerCaps = []string{"__maxnreg__", "amdgpu_num_vgpr"}
)

// An attribute is one of those, on one declaration.
type attribute struct {
	*File
	name      token
	arguments []run
}

// attributes returns those with one of the names, on any declaration. It looks into a macro that only this
// kernel uses, and returns an error for any other macro that holds one.
func (k *Kernel) attributes(names ...string) (all []attribute, _ error) {
	declarations := append([]declaration{k.declaration}, k.prototypes...)
	for _, d := range declarations {
		all = append(all, d.attributesIn(d.head, names)...)
	}
	for _, t := range k.head {
		if !name.MatchString(t.text) || slices.Contains(names, t.text) || !k.project.expandsTo(t.text, names, 0) {
			continue
		}
		found := k.project.macros(t.text)
		if len(found) != 1 || !found[0].value.has(names...) || found[0].hasParameters || len(k.project.uses(t.text)) > len(declarations)+1 {
			return nil, fmt.Errorf("the macro %s sets it, at %s", t.text, k.place(t))
		}
		all = append(all, found[0].attributesIn(found[0].value, names)...)
	}
	return all, nil
}

func (f *File) attributesIn(r run, names []string) (all []attribute) {
	for i, t := range r {
		if slices.Contains(names, t.text) && r.text(i+1) == "(" && r.arguments(i+1) != nil {
			all = append(all, attribute{f, t, r.arguments(i + 1)})
		}
	}
	return all
}

// expandsTo reports whether some definition of a macro leads to one of the names.
func (p Project) expandsTo(macro string, names []string, depth int) bool {
	const deepest = 3
	if depth == deepest || slices.Contains(launchBounds, macro) { // HIP defines that by the attributes
		return false
	}
	return slices.ContainsFunc(p.macros(macro), func(d definition) bool {
		return d.value.has(names...) || slices.ContainsFunc(d.value, func(t token) bool {
			return name.MatchString(t.text) && p.expandsTo(t.text, names, depth+1)
		})
	})
}

// A Limit is what a kernel's source says of one number.
type Limit struct {
	IsSet bool
	Value int    // 0 unless it is a literal
	Name  string // of the attribute
	Text  string // of the argument
}

// argument returns what the first of some attributes says at an index.
func argument(all []attribute, index func(attribute) int) Limit {
	for _, a := range all {
		if i := index(a); i < len(a.arguments) {
			return Limit{true, a.arguments[i].number(), a.name.text, a.spell(a.arguments[i])}
		}
	}
	return Limit{}
}

func threadsIndex(a attribute) int {
	if slices.Contains(blockSizes, a.name.text) {
		return 1
	}
	return 0
}

func residentsIndex(a attribute) int {
	if slices.Contains(launchBounds, a.name.text) {
		return 1
	}
	return 0
}

// Threads returns the most threads of a block.
func (k *Kernel) Threads() (Limit, error) {
	all, err := k.attributes(slices.Concat(launchBounds, blockSizes)...)
	return argument(all, threadsIndex), err
}

// SetThreads changes that limit. Other code may rely on it, so only a number that nothing else uses is changed.
func (k *Kernel) SetThreads(threads int) (edits []Edit, _ error) {
	all, err := k.attributes(slices.Concat(launchBounds, blockSizes)...)
	if err != nil {
		return nil, err
	}
	for _, a := range all {
		i := min(threadsIndex(a), len(a.arguments)-1)
		if i > 0 && (a.arguments[0].number() == 0 || a.arguments[0].number() > threads) {
			return nil, fmt.Errorf("%s asks for at least %s threads, at %s", a.name.text, a.spell(a.arguments[0]), a.place(a.name))
		}
		number, err := k.literal(a.File, a.arguments[i], len(all))
		if err != nil {
			return nil, fmt.Errorf("%w, at %s", err, a.place(a.name))
		}
		edits = append(edits, number.replace(number.value, strconv.Itoa(threads)))
	}
	return edits, nil
}

// Residents returns the blocks, or on AMD the waves, for which the compiler must leave room.
func (k *Kernel) Residents() (Limit, error) {
	all, err := k.attributes(slices.Concat(launchBounds, waves)...)
	return argument(all, residentsIndex), err
}

// SetResidents changes that limit, or gives a launch bound its second argument. The number does not
// change what a kernel computes, so it takes the place of any expression.
func (k *Kernel) SetResidents(n int) (edits []Edit) {
	all, _ := k.attributes(slices.Concat(launchBounds, waves)...) // Residents says why there are none
	for _, a := range all {
		if i := residentsIndex(a); i < len(a.arguments) {
			edits = append(edits, a.replace(a.arguments[i], strconv.Itoa(n)))
		} else if !slices.ContainsFunc(all, func(a attribute) bool { return slices.Contains(waves, a.name.text) }) {
			edits = append(edits, a.insert(a.arguments[0][len(a.arguments[0])-1].end(), fmt.Sprint(", ", n)))
		}
	}
	return edits
}

// Registers returns the cap on a thread's registers.
func (k *Kernel) Registers() (Limit, error) {
	all, err := k.attributes(registerCaps...)
	return argument(all, func(attribute) int { return 0 }), err
}

// SetRegisters changes that cap.
func (k *Kernel) SetRegisters(n int) (edits []Edit) {
	all, _ := k.attributes(registerCaps...) // Registers says why there are none
	for _, a := range all {
		edits = append(edits, a.replace(a.arguments[0], strconv.Itoa(n)))
	}
	return edits
}

// Declare gives the kernel one more attribute. A template takes its attributes from its first declaration.
func (k *Kernel) Declare(text string) []Edit {
	edits := []Edit{k.insert(k.head[k.name].at, text+" ")}
	for _, d := range k.prototypes {
		if d.isTemplate() {
			edits = append(edits, d.insert(d.head[d.name].at, text+" "))
		}
	}
	return edits
}
