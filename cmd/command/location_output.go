package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

// createOutput starts a file that appears when it is committed. It is never a file
// at the location in, and replaces another only if force is set.
func createOutput(ctx context.Context, location, in string, force bool) (writer.Destination, error) {
	out, err := locate(ctx, location)
	if err != nil {
		return nil, err
	}
	if err := out.checkNotIn(ctx, in); err != nil {
		return nil, err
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
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists; use --force to replace it", out)
	}
	return file, err
}

func createLocalFile(name string, force bool) (writer.Destination, error) {
	if existing, err := os.Stat(name); err == nil && !existing.Mode().IsRegular() {
		return nil, fmt.Errorf("%s exists, and is not a regular file", name)
	} else if err == nil && !force {
		return nil, fs.ErrExist
	}
	file, err := atomicfile.Create(name)
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", name, err)
	}
	return file, nil
}

// checkNotIn fails if p is the file at the location in, or one of the files that it stands for.
// What is wrong with that location itself is left for reading it to find.
func (p place) checkNotIn(ctx context.Context, in string) error {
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
	for _, key := range keys {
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
