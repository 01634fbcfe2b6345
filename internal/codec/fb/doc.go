// Package fb holds flatc's output for the schemas in format/wire/schema, and the
// verifier that Go's flatbuffers runtime lacks. The generated accessors trust their
// bytes, so call [Verify] before any of them.
package fb

//go:generate sh -c "flatc --go --gen-onefile --go-namespace fb -o . ../../../format/wire/schema/*.fbs && gofmt -w *_generated.go"
