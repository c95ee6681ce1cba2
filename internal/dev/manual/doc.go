// Package manual holds the tests of the manual and of the integrations: they run what those
// show, with both programs.
package manual
