// Package docs has no code. Its tests check the manual: that the links lead somewhere, that the
// Go comes from compiled files, and that the commands run.
package docs
