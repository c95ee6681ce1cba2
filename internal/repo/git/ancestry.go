package git

import (
	"strconv"
	"strings"
	"time"
)

// A Summary says who made a commit, when and why.
type Summary struct {
	ID, Subject, Author string
	Date                time.Time // at which it was committed
}

// MainLine returns the commits of a range such as v1..main, oldest first. At a merge it follows
// only the first parent.
func (r Repo) MainLine(revisions string) ([]Summary, error) {
	return r.summaries("--first-parent", "--reverse", "--end-of-options", revisions)
}

// Summarize returns the summary of a commit.
func (r Repo) Summarize(id string) (Summary, error) {
	all, err := r.summaries("--max-count=1", id)
	if len(all) == 0 {
		return Summary{ID: id}, err
	}
	return all[0], err
}

func (r Repo) summaries(args ...string) (all []Summary, err error) {
	args = append([]string{"rev-list", "--encoding=UTF-8", "--format=%H%x00%ct%x00%aN%x00%s"}, args...)
	out, err := r.text("", append(args, "--")...)
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 4)
		if len(fields) < 4 { // rev-list names each commit on a line of its own too
			continue
		}
		seconds, _ := strconv.ParseInt(fields[1], 10, 64) // git prints nothing for a broken date
		all = append(all, Summary{ID: fields[0], Date: time.Unix(seconds, 0).UTC(), Author: fields[2], Subject: fields[3]})
	}
	return all, err
}

// Ancestors returns a commit and its ancestors, newest first and each before its parents.
func (r Repo) Ancestors(id string) ([]string, error) {
	out, err := r.text("", "rev-list", "--date-order", id, "--")
	return strings.Fields(out), err
}

// Distance counts the commits that tip has and its ancestor lacks.
func (r Repo) Distance(ancestor, tip string) (int, error) {
	out, err := r.text("", "rev-list", "--count", ancestor+".."+tip, "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}
