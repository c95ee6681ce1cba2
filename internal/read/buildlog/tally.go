package buildlog

// A tally counts the messages of blocks that overlap in a log.
type tally struct {
	count [numLabels]int
	// functions counts the device functions that clang 15 to 18 report. They
	// alone have an occupancy of 0, and they have no LDS line.
	functions int
}

func (t *tally) add(m *message) {
	t.count[m.label]++
	if m.label == labelOccupancy && m.value == 0 {
		t.functions++
	}
}

func (t *tally) blocks() int { return t.count[labelName] }

// awaits reports whether some block has yet to get the figure l.
func (t *tally) awaits(l label) bool {
	return t.count[l] < t.blocks() && (l == labelLDS || !t.ended())
}

// ended reports whether every block has had its last line.
func (t *tally) ended() bool {
	return t.count[labelLDS] >= t.blocks() ||
		t.count[labelLDS]+t.functions >= t.blocks() && t.count[labelVGPRSpill] >= t.blocks()
}

// missing returns the first label that some block should have and lacks.
func (t *tally) missing() (label, bool) {
	for l := firstFigure; l < numLabels; l++ {
		if !labels[l].optional && t.count[l] < t.blocks() {
			return l, true
		}
	}
	return labelLDS, !t.ended()
}

// whole reports whether every block has all its lines.
func (t *tally) whole() bool {
	_, lacks := t.missing()
	return !lacks
}
