package plugintest

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// checkIndexes builds each of the plugin's indexes over generated columns, and the samples, of the dtypes that it takes.
func (c *checker) checkIndexes(opts Options) {
	for _, kind := range c.plugin.IndexWriters {
		takes := func(dt dtype.DType) bool {
			return safely.Do(func() error { _, err := kind.New(dt); return err }) == nil
		}
		c.eachColumn(opts, "with index "+kind.Name, takes, func(x *array.Exec, a array.Array) error { return c.checkIndex(x, kind, a) })
	}
}

func (c *checker) checkIndex(x *array.Exec, kind registry.IndexWriter, a array.Array) error {
	// Short zones give a wrong answer many chances to show.
	options := []writer.Option{writer.Index("values", kind.Name), writer.ZoneRows(64)}
	stored, err := c.writeFile(x, a, options...)
	if err != nil {
		return err
	}
	if again, err := c.writeFile(x, a, options...); err != nil || !bytes.Equal(stored, again) {
		return errors.Join(errors.New("equal rows give different bytes"), err)
	}
	file, err := reader.New(x.Context(), reader.Bytes(stored), reader.Registry(c.registry))
	if err != nil {
		return err
	}
	c.report.Arrays++
	if err := c.checkPruning(x, file, a); err != nil {
		return err
	}
	return c.checkIndexDamage(x, stored, kind.ID, a)
}

// checkIndexDamage probes an index whose bytes are damaged or cut short. Any rows and any error will do, but for a panic.
func (c *checker) checkIndexDamage(x *array.Exec, stored []byte, id format.IndexID, a array.Array) error {
	sound, ok := c.registry.IndexReader(id)
	if !ok {
		return fmt.Errorf("nothing reads index %s", id)
	}
	damaged := func(x *array.Exec, part *index.Part, condition *expr.Condition, rows array.Rows) (array.Rows, error) {
		c.report.Damaged++
		return sound.Probe(x, c.damagePart(*part), condition, rows)
	}
	r := c.registry.Clone()
	if err := r.Replace(registry.Plugin{Name: "plugintest", IndexReaders: []registry.IndexReader{{ID: id, Probe: damaged}}}); err != nil {
		return err
	}
	file, err := reader.New(x.Context(), reader.Bytes(stored), reader.Registry(r))
	if err != nil {
		return err
	}
	filters, err := c.filtersFor(x, a)
	for _, filter := range filters {
		if _, err := passing(x, file, reader.Where(filter), reader.Limit(1)); safely.Broke(err) {
			return fmt.Errorf("after damage to index %s: %w", id, err)
		}
	}
	return err
}

func (c *checker) damagePart(part index.Part) *index.Part {
	data, _ := part.Read(0, part.Size)
	data = bytes.Clone(data)
	switch place := c.rng.IntN(len(data) + 1); {
	case place == len(data) || c.rng.IntN(3) == 0:
		data = data[:place]
	case c.rng.IntN(2) == 0: // where headers are
		data[(len(data)+place%32-16+16*len(data))%len(data)] ^= byte(1 + c.rng.IntN(255))
	default:
		data[place] ^= byte(1 + c.rng.IntN(255))
	}
	part.Size = len(data)
	part.Read = func(start, end int) ([]byte, error) {
		if start < 0 || end < start || end > len(data) {
			return nil, format.Corruptf("bytes %d to %d are outside its %d", start, end, len(data))
		}
		return data[start:end], nil
	}
	return &part
}
