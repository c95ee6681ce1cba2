package rule

// A Status is the outcome of a rule, a kernel or a whole check. Later ones
// outweigh earlier ones.
type Status uint8

// The statuses. A check as a whole is never Ignored.
const (
	Pass Status = iota
	Ignored
	Unknown
	Fail
)

func (s Status) String() string { return [...]string{"pass", "ignored", "unknown", "fail"}[s] }

// Conclude returns the status of a whole. A failure stands whatever else is in doubt.
func Conclude(fails, inDoubt bool) Status {
	switch {
	case fails:
		return Fail
	case inDoubt:
		return Unknown
	}
	return Pass
}
