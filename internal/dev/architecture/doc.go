// Package architecture holds the tests of the module's shape: which package may import
// which, and that the public API only grows.
package architecture
