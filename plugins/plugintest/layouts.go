package plugintest

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// checkStages passes generated columns, and the samples, through each of the plugin's layout stages.
func (c *checker) checkStages(opts Options) {
	for _, stage := range c.plugin.LayoutWriters {
		all := func(dtype.DType) bool { return true }
		c.eachColumn(opts, "with stage "+stage.Name, all, func(x *array.Exec, a array.Array) error { return c.checkStage(x, stage.Name, a) })
	}
}

// eachColumn calls check with the samples, and some generated arrays, of the dtypes that are wanted.
func (c *checker) eachColumn(opts Options, purpose string, wanted func(dtype.DType) bool, check func(*array.Exec, array.Array) error) {
	dtypes := slices.DeleteFunc(trial.DTypes(c.registry), func(dt dtype.DType) bool { return !wanted(dt) })
	// Of many dtypes, each gets some of the shapes. The stride is prime, so that each shape meets several.
	stride, turn := 7, 0
	if len(dtypes) < stride {
		stride = 1
	}
	for _, dt := range dtypes {
		for recipe := range trial.Recipes(dt, opts.Seed) {
			turn++
			if turn%stride != 0 {
				continue
			}
			c.guard(fmt.Sprintf("%s: %s", recipe, purpose), func(x *array.Exec) error {
				a, err := recipe.Make(x)
				if err != nil {
					return err
				}
				return check(x, a)
			})
		}
	}
	for i, sample := range append(slices.Clip(opts.Samples), array.FromSlice([]int32{})) {
		if wanted(sample.DType()) {
			c.guard(fmt.Sprintf("sample %d: %s", i, purpose), func(x *array.Exec) error { return check(x, sample) })
		}
	}
}

// stackWith returns the default stages, with a new one above those that cut and store chunks.
func stackWith(stage string) []string {
	stack := writer.DefaultLayouts()
	if slices.Contains(stack, stage) {
		return stack
	}
	return []string{"struct", stage, "chunked", "flat"}
}

func (c *checker) checkStage(x *array.Exec, stage string, a array.Array) error {
	want, err := newModel(x, a)
	if err != nil {
		return err
	}
	// Small zones and chunks give even these columns several of each.
	stored, err := c.writeFile(x, a, writer.Layouts(stackWith(stage)...), writer.ZoneRows(512), writer.ChunkBytes(4<<10))
	if err != nil {
		return err
	}
	nodes := 0
	file, err := c.openWatched(x.Context(), stored, x.Limits(), func(n *layout.Node) {
		c.seen[string(n.Stored.ID)] = true
		nodes++
	})
	if err != nil {
		return err
	}
	for _, rows := range c.selections(a.Len()) {
		if err := checkScan(x, file, want.pick(rows), scanOf(rows)); err != nil {
			return fmt.Errorf("%s: %w", describe(rows), err)
		}
	}
	if nodes == 0 {
		return nil // the stage left the column to those below it
	}
	c.report.Arrays++
	if err := checkSame(x, file, file.Layout()); err != nil {
		return err
	}
	if err := c.checkPruning(x, file, a); err != nil {
		return err
	}
	return c.checkLayoutDamage(x.Context(), stored, nodes)
}

// checkSame holds that each child which was opened as holding its parent's values does so.
func checkSame(x *array.Exec, file *reader.File, n *layout.Node) error {
	var values *model
	for _, child := range n.Children {
		if err := checkSame(x, file, child); err != nil {
			return err
		}
		if !child.Same || !n.Aligned {
			continue
		}
		if values == nil {
			all, err := file.ReadNode(x.Context(), n)
			if err != nil {
				return err
			}
			values = &model{array: all}
		}
		held, err := file.ReadNode(x.Context(), child)
		if err == nil {
			err = values.pick(array.Range(child.Start-n.Start, child.End-n.Start)).compare(x, held)
		}
		if err != nil {
			return fmt.Errorf("layout %s opens %q with OpenSame, but that has other values: %w", n.Stored.ID, child.Name, err)
		}
	}
	return nil
}

func scanOf(rows array.Rows) reader.ScanOption {
	if start, end := rows.Bounds(); rows.IsRange() || rows.Len() == 0 {
		return reader.Rows(int64(start), int64(min(end, start+rows.Len())))
	}
	var positions []int64
	for start, end := range rows.Runs() {
		for row := start; row < end; row++ {
			positions = append(positions, int64(row))
		}
	}
	return reader.Take(positions...)
}

// openWatched opens a file, and calls before with each node that the plugin is about to open.
func (c *checker) openWatched(ctx context.Context, stored []byte, limits format.Limits, before func(*layout.Node)) (*reader.File, error) {
	watcher := registry.Plugin{Name: "plugintest"}
	for _, r := range c.plugin.LayoutReaders {
		watcher.LayoutReaders = append(watcher.LayoutReaders, registry.LayoutReader{ID: r.ID, Open: func(n *layout.Node) (layout.Layout, error) {
			before(n)
			return r.Open(n)
		}})
	}
	r := c.registry.Clone()
	if err := r.Replace(watcher); err != nil {
		return nil, err
	}
	return reader.New(ctx, reader.Bytes(stored), reader.Registry(r), reader.Limits(limits))
}

// checkLayoutDamage scans the file with one of the plugin's nodes damaged. Any values and any error will do, but for a panic.
func (c *checker) checkLayoutDamage(ctx context.Context, stored []byte, nodes int) error {
	for range 4 + 100/c.report.Arrays {
		c.report.Damaged++
		ahead, damage := c.rng.IntN(nodes), ""
		err := safely.Do(func() error {
			file, err := c.openWatched(ctx, stored, trial.Limits(), func(n *layout.Node) {
				if ahead--; ahead == -1 {
					damage = fmt.Sprintf("%s (%s)", n.Stored.ID, c.damageLayout(n))
				}
			})
			if err == nil {
				_, err = file.ReadAll(ctx)
			}
			return err
		})
		if safely.Broke(err) {
			return fmt.Errorf("after damage to %s: %w", damage, err)
		}
	}
	return nil
}

func (c *checker) damageLayout(n *layout.Node) string {
	switch t := n.Stored; c.rng.IntN(4) {
	case 0:
		return "a child " + rearrange(c.rng, &t.Children, &layout.Tree{ID: "vortex.chunked"})
	case 1:
		return "a segment " + rearrange(c.rng, &t.Segments, 0)
	default:
		damaged := &wire.Tree{Metadata: t.Metadata}
		defer func() { t.Metadata = damaged.Metadata }()
		return (&victim{rng: c.rng}).metadata(damaged)
	}
}
