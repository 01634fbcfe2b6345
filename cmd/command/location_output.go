package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

// createOutput starts a file that appears when it is committed. It is never one of
// the inputs, and replaces another only if force is set.
func createOutput(cmd *cobra.Command, location string, in *inputs, force bool) (writer.Destination, error) {
	if location == standardStream {
		return streamed{cmd.OutOrStdout()}, nil
	}
	ctx := cmd.Context()
	out, err := locate(ctx, location)
	if err != nil {
		return nil, err
	}
	for i, input := range in.locations {
		if err := out.checkNotIn(ctx, input, in.formats[i]); err != nil {
			return nil, err
		}
	}
	var file writer.Destination
	switch bucket, remote := out.store.(*blob.Store); {
	case !remote:
		file, err = createLocalFile(location, force)
	case force:
		file, err = bucket.Create(ctx, out.key)
	default:
		file, err = bucket.CreateNew(ctx, out.key)
	}
	return file, inTheWay(err, out.String())
}

// inTheWay words the error of an output that exists, or has come to exist while it was written.
func inTheWay(err error, name string) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; use --force to replace it", name)
	}
	return err
}

// streamed is an output whose bytes cannot be taken back.
type streamed struct{ io.Writer }

func (streamed) Commit() error { return nil }
func (streamed) Discard()      {}

func createLocalFile(name string, force bool) (writer.Destination, error) {
	if existing, err := os.Stat(name); err == nil && !existing.Mode().IsRegular() {
		return nil, fmt.Errorf("%s exists, and is not a regular file", name)
	} else if err == nil && !force {
		return nil, fs.ErrExist
	}
	create := atomicfile.CreateNew
	if force {
		create = atomicfile.Create
	}
	file, err := create(name)
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", name, err)
	}
	return file, nil
}

// checkNotIn fails if p is the file at the location in, or one of the files that it stands for.
// What is wrong with that location itself is left for reading it to find.
func (p place) checkNotIn(ctx context.Context, in string, f convert.Format) error {
	if in == standardStream {
		return p.checkNotStandardInput()
	}
	if p.isLocal() == isURL(in) {
		return nil
	}
	existing, err := p.store.Open(ctx, p.key)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to replace
	}
	inputs, err := locate(ctx, in)
	if err != nil {
		return err
	}
	keys, _ := dataset.Find(ctx, inputs.store, inputs.key)
	others, _ := inputs.keys(ctx, f)
	for _, key := range slices.Concat(keys, others) {
		switch input := (place{inputs.store, key}); {
		case !p.isSame(ctx, existing, input):
		case key == inputs.key:
			return fmt.Errorf("%s and %s are the same file", input, p)
		default:
			return fmt.Errorf("%s is one of the files of %s", p, inputs)
		}
	}
	return nil
}

func (p place) checkNotStandardInput() error {
	in, errIn := os.Stdin.Stat()
	out, errOut := os.Stat(p.key)
	if p.isLocal() && errIn == nil && errOut == nil && os.SameFile(in, out) {
		return fmt.Errorf("standard input and %s are the same file", p)
	}
	return nil
}

// isSame reports whether p, which holds the given object, is the same file as other.
func (p place) isSame(ctx context.Context, object dataset.Object, other place) bool {
	if p.isLocal() {
		a, errA := os.Stat(p.key)
		b, errB := os.Stat(other.key)
		return errA == nil && errB == nil && os.SameFile(a, b)
	}
	if p.String() != other.String() {
		return false
	}
	// Two servers can each have a bucket of that name.
	twin, err := other.store.Open(ctx, other.key)
	return err == nil && twin.Version() == object.Version()
}
