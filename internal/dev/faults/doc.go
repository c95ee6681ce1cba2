// Package faults holds only tests. They run the built programs on full disks, closed pipes
// and input past each limit, kill them as they write, and open a sample of each stored format.
package faults
