// Package pb holds the messages of plugin.proto. Generating it needs protoc and protoc-gen-go.
package pb

//go:generate protoc -I ../.. --go_out=. --go_opt=paths=source_relative plugin.proto
