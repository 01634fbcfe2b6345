package plugintest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/registry"
)

// checkFormats offers each writer of a file format tables of every dtype, and reads the files back
// with the reader of the same name. Each reader also reads the caller's files.
func (c *checker) checkFormats(opts Options) {
	for _, w := range c.plugin.FormatWriters {
		for _, dt := range trial.DTypes(c.registry) {
			const stride = 17 // a format does not care for the shape of the values as an encoding does
			for i, recipe := range slices.Collect(trial.Recipes(dt, opts.Seed)) {
				if i%stride == 0 {
					c.guard(fmt.Sprintf("format %s, %s", w.Name, recipe), func(x *array.Exec) error {
						a, err := recipe.Make(x)
						if err != nil {
							return err
						}
						return c.checkFormat(x, w, a)
					})
				}
			}
		}
		for i, sample := range opts.Samples {
			c.guard(fmt.Sprintf("format %s, sample %d", w.Name, i), func(x *array.Exec) error { return c.checkFormat(x, w, sample) })
		}
	}
	for _, r := range c.plugin.FormatReaders {
		for i, file := range opts.Files[r.Name] {
			c.guard(fmt.Sprintf("format %s, file %d", r.Name, i), func(x *array.Exec) error {
				if _, err := c.readFormat(x, r, file); err != nil {
					return err
				}
				c.report.Arrays++
				return c.checkDamagedFile(x, r, file)
			})
		}
		if !c.seen["format "+r.Name] {
			c.report.Unread = append(c.report.Unread, "format "+r.Name)
		}
	}
}

// checkFormat writes a column. The writer may refuse it, and the reader may give it another
// dtype, but values that come back in their own dtype, or one that casts to it, must be the same.
func (c *checker) checkFormat(x *array.Exec, w registry.FormatWriter, column array.Array) error {
	const mostRows = 300
	column = array.Select(column, array.Range(0, min(column.Len(), mostRows)))
	table, err := array.Table(array.Child{Name: "v", Array: column})
	if err != nil {
		return err
	}
	file, err := c.writeFormat(x, w, table, nil)
	if errors.Is(err, format.ErrUnsupported) || errors.Is(err, format.ErrInvalid) {
		return nil
	}
	if err != nil {
		return err
	}
	c.report.Arrays++
	if again, err := c.writeFormat(x, w, table, nil); err != nil || !bytes.Equal(file, again) {
		return errors.Join(errors.New("equal rows give other bytes"), err)
	}
	failure := format.Corruptf("the input breaks off")
	if _, err := c.writeFormat(x, w, table, failure); err == nil {
		return errors.New("the writer passes over the error of a batch")
	}
	at := slices.IndexFunc(c.registry.FormatReaders(), func(r registry.FormatReader) bool { return r.Name == w.Name })
	if at < 0 {
		return nil
	}
	r := c.registry.FormatReaders()[at]
	back, err := c.readFormat(x, r, file)
	if err != nil {
		return err
	}
	if err := compareTables(x, table, back); err != nil {
		return err
	}
	return c.checkDamagedFile(x, r, file)
}

func compareTables(x *array.Exec, want, got array.Array) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("%d rows come back as %d", want.Len(), got.Len())
	}
	cast, err := compute.Cast(x, got, want.DType())
	if err != nil {
		return nil //nolint:nilerr // the format has no such type
	}
	model, err := newModel(x, want)
	if err != nil {
		return err
	}
	return model.compare(x, cast)
}

// writeFormat gives the writer two batches, whose memory is poisoned once it asks for the next, and then any failure.
func (c *checker) writeFormat(x *array.Exec, w registry.FormatWriter, table array.Array, failure error) ([]byte, error) {
	batches := func(yield func(array.Array, error) bool) {
		for _, rows := range []array.Rows{array.Range(0, table.Len()/2), array.Range(table.Len()/2, table.Len())} {
			lent := x.Fork()
			copies := builder.NewCopying(lent, table.DType())
			appendErr := copies.AppendArray(array.Select(table, rows))
			batch, err := copies.Finish()
			if !yield(batch, errors.Join(appendErr, err)) {
				return
			}
			lent.Release()
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
	var file bytes.Buffer
	out := registry.FormatOutput{Writer: &file, Registry: c.registry, Note: func(string) {}}
	err := w.Write(x.Context(), out, &registry.Contents{DType: table.DType(), Batches: batches})
	return file.Bytes(), err
}

// readFormat keeps every batch to the end, as a reader has to allow.
func (c *checker) readFormat(x *array.Exec, r registry.FormatReader, file []byte) (array.Array, error) {
	c.seen["format "+r.Name] = true
	contents, err := r.Read(x.Context(), c.registry.InputOf(file))
	if err != nil {
		return nil, err
	}
	if contents.Close != nil {
		defer contents.Close()
	}
	var batches []array.Array
	rows := 0
	for batch, err := range contents.Batches {
		if err != nil {
			return nil, err
		}
		if !batch.DType().Equal(contents.DType) {
			return nil, fmt.Errorf("%w: a batch of %s is among those of %s", format.ErrPlugin, batch.DType(), contents.DType)
		}
		const mostRows = 1 << 20 // damage may claim any number
		if batches, rows = append(batches, batch), rows+batch.Len(); rows > mostRows {
			break
		}
	}
	return builder.Chunks(contents.DType, batches...)
}

func (c *checker) checkDamagedFile(x *array.Exec, r registry.FormatReader, file []byte) error {
	for range 3 {
		c.report.Damaged++
		spoilt := file
		damage := (&victim{rng: c.rng}).spoil(&spoilt)
		if _, err := c.readFormat(x, r, spoilt); trial.Breach(err) != nil {
			return fmt.Errorf("after damage to the file (%s): %w", damage, trial.Breach(err))
		}
	}
	return nil
}
