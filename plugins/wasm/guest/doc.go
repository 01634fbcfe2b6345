// Package guest turns an encoding written in Go into a WebAssembly module for package wasm.
// A program that calls Serve from an init function is built with
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -ldflags='-s -w' -o my.wasm .
//
// Such a module holds Go's runtime, so it takes megabytes, and seconds to compile when it is loaded.
package guest
