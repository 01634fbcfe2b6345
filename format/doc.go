// Package format holds what every other package agrees on: the kinds of error,
// the limits on untrusted input, the IDs that appear in files, and the editions
// that freeze sets of those IDs.
package format
