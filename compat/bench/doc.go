// Package bench measures us beside other Go libraries. It is a module of its own so that
// the library does not depend on them. The race against Rust Vortex is in race.py.
package bench
