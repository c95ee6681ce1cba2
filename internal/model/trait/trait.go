// Package trait holds the columns of the table of metrics that only spillstat's own packages
// read. The table is in package metrics, which hands these columns over as it starts, so that
// they stay out of the public API.
package trait

// Traits say what part a metric plays in verdicts.
type Traits struct {
	// Harm is what a diff calls a move for the worse, as --fail-on spells it. With none,
	// a move of the metric is only a change.
	Harm string
	// Gravity ranks the metrics that have a Harm. A higher one is graver.
	Gravity int
	// SpillOf is the vendor whose vector spills the metric measures, or empty.
	SpillOf string
	// Decoded says that the metric comes from instructions, which are read only on demand.
	Decoded bool
}

// The harms.
const (
	Loops     = "loop-scratch"
	Occupancy = "occupancy"
	Spills    = "spills"
	Scratch   = "scratch"
)

var byMetric []Traits

// Declare adds the traits of the next metric. Only package metrics calls it.
func Declare(t Traits) { byMetric = append(byMetric, t) }

// Of returns the traits of a metrics.Metric.
func Of[Metric ~uint8](m Metric) Traits { return byMetric[m] }
