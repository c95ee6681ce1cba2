package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A Use is what one entry of an ignore list met in a build.
type Use struct {
	*ignorelist.Entry
	List  *ignorelist.List
	Index int // in its list

	Matched []*metrics.Kernel // of its name and variant, and perhaps of its target
	Needing []*metrics.Kernel // those of them that do not pass without an entry
	Excused []*metrics.Kernel // those of these that it excuses

	Expired   bool
	RenamedTo string // if it matched nothing: the symbol that it probably means
	notBuilt  bool   // it names a target that the build lacks
}

// Where returns "list:line".
func (u *Use) Where() string { return fmt.Sprintf("%s:%d", u.List.Name(), u.Line) }

// Staleness says why an entry is of no use.
type Staleness string

// The kinds of staleness, as JSON spells them.
const (
	InUse       Staleness = ""
	Absent      Staleness = "absent"       // no kernel has its name and target
	WithinLimit Staleness = "within_limit" // its kernels meet the rules
	Expired     Staleness = "expired"
)

// Staleness returns what the build shows of the entry.
func (u *Use) Staleness() Staleness {
	switch {
	case len(u.Matched) == 0 && !u.notBuilt:
		return Absent
	case len(u.Needing) == 0 && u.SawAllTargets() && !u.IsForHarms(): // one build shows no harm
		return WithinLimit
	case u.Expired:
		return Expired
	}
	return InUse
}

// SawAllTargets reports whether the entry matched a kernel for each target that it names.
func (u *Use) SawAllTargets() bool {
	return !slices.ContainsFunc(u.Targets, func(wanted string) bool {
		return !slices.ContainsFunc(u.Matched, func(k *metrics.Kernel) bool { return target.Covers(wanted, k.Target) })
	})
}

// An Obstacle is why an entry that names a kernel does not excuse it.
type Obstacle struct {
	Use     *Use
	Kind    ObstacleKind
	Ceiling rule.Rule // for OverCeiling and CeilingUnknown
}

// An ObstacleKind is one such reason, as JSON spells it.
type ObstacleKind string

// The obstacles. With the last two, the entry may well hold.
const (
	HasExpired         ObstacleKind = "expired"
	OverCeiling        ObstacleKind = "over_ceiling"
	OtherTarget        ObstacleKind = "other_target"
	Renamed            ObstacleKind = "renamed" // it names what was probably this kernel
	BaselineIsStricter ObstacleKind = "baseline_is_stricter"
	NoCeiling          ObstacleKind = "no_ceiling" // it has ceilings, and none on what measures the harm
	CeilingUnknown     ObstacleKind = "ceiling_unknown"
	TargetUnknown      ObstacleKind = "target_unknown"
)

func (o *Obstacle) inDoubt() bool { return o.Kind == CeilingUnknown || o.Kind == TargetUnknown }

// obstacle returns nil if the entry excuses k, which is not of another target.
func (u *Use) obstacle(k *metrics.Kernel) *Obstacle {
	if u.Expired {
		return &Obstacle{Use: u, Kind: HasExpired}
	}
	if k.CannotLaunch() && !slices.ContainsFunc(u.Ceilings, rule.Launches.SameSubject) {
		return &Obstacle{u, OverCeiling, rule.Launches} // which every entry has, unless it says otherwise
	}
	var doubt *Obstacle
	for _, ceiling := range u.Ceilings {
		switch ceiling.Judge(k) {
		case rule.Fail:
			return &Obstacle{u, OverCeiling, ceiling}
		case rule.Unknown:
			doubt = &Obstacle{u, CeilingUnknown, ceiling}
		}
	}
	if doubt == nil && len(u.Targets) > 0 && k.Target == "" {
		doubt = &Obstacle{Use: u, Kind: TargetUnknown}
	}
	return doubt
}

func (u *Use) hasVanished() bool {
	return !u.Quoted && !u.Glued && u.Variant == "" && u.Staleness() == Absent
}

// WhyStale finishes a sentence that starts with the entry's name.
func (u *Use) WhyStale(enums *demangle.Enums) string {
	switch staleness := u.Staleness(); {
	case u.RenamedTo != "" && enums.Short(u.RenamedTo) == enums.Short(u.Name):
		return "matches nothing, and probably means " + u.RenamedTo
	case u.RenamedTo != "":
		return "matches nothing, and probably means " + enums.Short(u.RenamedTo)
	case staleness == Absent:
		return "matches nothing"
	case staleness == WithinLimit:
		return "is within the limit"
	}
	return "expired after " + u.Expires
}

// Form returns the variant by which an entry tells apart a log's copies of an AMD kernel. A log names
// no target, but shows whether it has AGPRs.
func Form(k *metrics.Kernel) string {
	if k.Lacks(metrics.AGPR) {
		return "agprs=no"
	}
	return "agprs=yes"
}
