package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/internal/atomicfile"
	"github.com/vortex/vortex/reader"
)

// A location is what the command line gives for FILE, IN or OUT. Only this file knows what it can be.

// formatOf returns the format that a location's extension names.
func formatOf(location string) (convert.Format, error) { return convert.FormatOf(location) }

// openSource opens the bytes of one file.
func openSource(_ context.Context, location string) (reader.Source, io.Closer, error) {
	// Opening a named pipe would wait for its writer, so look first.
	if info, err := os.Stat(location); err == nil && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", location)
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return reader.ReaderAt(file, info.Size()), file, nil
}

// table is Vortex data that is open for scanning.
type table struct {
	convert.Scanner
	io.Closer
	// usage returns all that has been read, opening included.
	usage func() reader.Usage
}

// openTable opens a Vortex stream if the extension says so, and otherwise a Vortex file.
func openTable(ctx context.Context, location string, options ...reader.Option) (*table, error) {
	source, closer, err := openSource(ctx, location)
	if err != nil {
		return nil, err
	}
	metered := &meteredSource{Source: source}
	f, _ := formatOf(location)
	scanner, err := convert.OpenScanner(ctx, metered, f, options...)
	if err != nil {
		_ = closer.Close()
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return &table{scanner, closer, metered.usage}, nil
}

// openInput opens a table of any format, to be converted. It shows the reading on a progress bar.
func openInput(ctx context.Context, location string, o convert.Options, bar *progress) (*convert.Input, io.Closer, error) {
	f, err := formatOf(location)
	if err != nil {
		return nil, nil, usageError{err}
	}
	source, closer, err := openSource(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	input, err := convert.Open(ctx, bar.watch(source, f), f, o)
	if err != nil {
		_ = closer.Close()
		return nil, nil, fmt.Errorf("%s: %w", location, err)
	}
	return input, closer, nil
}

// createOutput starts a file that appears when it is committed. It is never the file
// at the location in, and replaces another only if force is set.
func createOutput(_ context.Context, location, in string, force bool) (atomicfile.File, error) {
	if existing, err := os.Stat(location); err == nil {
		switch input, err := os.Stat(in); {
		case err == nil && os.SameFile(input, existing):
			return nil, fmt.Errorf("%s and %s are the same file", in, location)
		case !existing.Mode().IsRegular():
			return nil, fmt.Errorf("%s exists, and is not a regular file", location)
		case !force:
			return nil, fmt.Errorf("%s exists; use --force to replace it", location)
		}
	}
	file, err := atomicfile.Create(location)
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", location, err)
	}
	return file, nil
}
