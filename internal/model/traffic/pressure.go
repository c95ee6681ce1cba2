package traffic

// A Holding is the reason for which a value is kept, as JSON spells it.
type Holding string

// The reasons. "The loop" is the innermost one around the peak, or with none the last before it.
const (
	Accumulator Holding = "accumulator" // a matrix instruction made it
	Address     Holding = "address"
	Constant    Holding = "constant"  // a number that the compiler set up before the loop
	Idle        Holding = "idle"      // it was made before the loop, which never reads it
	Carried     Holding = "carried"   // one turn of the loop leaves it for the next
	Hoisted     Holding = "hoisted"   // it was loaded ahead of its use
	Invariant   Holding = "invariant" // it was computed before the loop, which reads it
	Temporary   Holding = "temporary" // it is none of those
)

// A Holder is the values of one kind that one line made.
type Holder struct {
	Place
	Kind      Holding
	Registers int
	Loaded    bool // all came from memory
	Early     bool // all were made before the loop
}

// A Pressure is the most values that a thread keeps at once, in registers and in the slots of spills.
type Pressure struct {
	Peak    int
	IsLeast bool // an instruction or a callee is not known, so more may be live
	Budget  int  // the registers that setmaxnreg gives the warps that run here, or 0

	Place
	Depth   int      // the number of loops around it
	Loop    Place    // the innermost of those, if it is in the same function
	Holders []Holder // the largest first; they add up to Peak
}

// A Need is the most values that are live at one line. In a callee, they include those of its callers.
type Need struct {
	Vectors int
	Budget  int // as in a [Pressure], at the instruction that has so many
	Scalars int // 0 unless scalar registers spill
}

// Held returns the registers of the holders of a kind.
func (p *Pressure) Held(kind Holding) (registers int) {
	for _, h := range p.Holders {
		if h.Kind == kind {
			registers += h.Registers
		}
	}
	return registers
}

func (p *Pressure) appendPlaces(places []Place) []Place {
	places = append(places, p.Place)
	for _, h := range p.Holders {
		places = append(places, h.Place)
	}
	return places
}
