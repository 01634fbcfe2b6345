// Package plugintest checks that a plugin keeps the contracts of packages array, wire,
// layout and registry. In a test, it is one call:
//
//	func TestPlugin(t *testing.T) { plugintest.Run(t, xor.Plugin()) }
//
// Each of the plugin's schemes is offered seeded arrays of every dtype that it accepts,
// in many shapes. For what it encodes, and for the caller's samples, the kit checks that:
//
//   - the values come back, from the array, from its bytes, from a copy of those and from a file;
//   - ranges, masks and positions give the same values, from several goroutines;
//   - each optional interface agrees with the values;
//   - equal input gives equal bytes, whatever recycled memory held, and no input or stored byte is changed;
//   - an estimate is within a factor of eight, and rows past 65,535 come back;
//   - damaged metadata, buffers, children, dtypes and lengths cause no panic, no hang, and no error of no kind.
//
// Each layout stage writes such arrays to files, which are read whole, in part and with a node
// damaged. A child that it says holds the same values has to. Filters have to pass the same rows with and
// without pruning, through such files and through each index. An extension type is checked through samples of it, and with its metadata damaged.
//
// A file format writes tables of every dtype that it takes. Equal rows give equal bytes, the rows come back
// through its reader, the error of a batch fails the write, and a damaged file gives an error of some kind.
package plugintest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/pool"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Options adds to what [Check] does by itself.
type Options struct {
	// Samples are offered to the schemes, and also written as they are. Give some for a
	// scheme that takes only special values, for an encoding that has no scheme, and for each extension type.
	Samples []array.Array
	// Stored are nodes to read, for a form that no plugin writes.
	Stored []Stored
	// Files are more files to read, by the name of their format.
	Files map[string][][]byte
	// With are other plugins that this one needs, besides the built-in ones.
	With []registry.Plugin
	// Sandbox, such as new(wasm.Sandbox), runs the plugin's Portable module on what the plugin writes. Without it that is not checked.
	Sandbox registry.Sandbox
	// Seed varies the generated arrays and the damage.
	Seed uint64
}

// Stored is a tree of nodes with the values that it holds.
type Stored struct {
	Tree *wire.Tree
	Want array.Array
}

// Report says how much of a plugin was checked.
type Report struct {
	// Arrays counts the arrays that were written or read, and Damaged the damaged copies of them.
	Arrays, Damaged int
	// Encoded counts the arrays that each scheme encoded.
	Encoded map[string]int
	// Unread lists the IDs of encodings, layouts and extension types whose readers nothing reached,
	// and the functions that nothing called.
	Unread []string
	// Warnings are of what works but is unwise: IDs that are declared only in part, and reserved names.
	Warnings []string
}

// T is the part of [testing.TB] that [Run] uses.
type T interface {
	Context() context.Context
	Helper()
	Fatal(args ...any)
}

// Run fails the test unless p passes [Check] with the given samples.
func Run(t T, p registry.Plugin, samples ...array.Array) {
	t.Helper()
	report, err := Check(t.Context(), p, Options{Samples: samples})
	if logger, ok := t.(interface{ Log(args ...any) }); ok {
		for _, warning := range report.Warnings {
			logger.Log("warning:", warning)
		}
		for _, name := range report.Unread {
			logger.Log("warning: no sample reached", name)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Check adds p to the built-in plugins, in place of those whose IDs and names it uses,
// enables every edition, and checks it. The error lists the first few failures, each
// with its input. A scheme that encodes nothing is a failure, and so is a plugin that no array reaches.
func Check(ctx context.Context, p registry.Plugin, opts Options) (Report, error) {
	defer pool.Poison()()
	r := plugins.Default()
	if err := r.Replace(append(slices.Clip(opts.With), p)...); err != nil {
		return Report{}, err
	}
	var editions []string
	for _, e := range r.Editions() {
		editions = append(editions, e.Name)
	}
	target, err := r.Target(editions...)
	if err != nil {
		return Report{}, err
	}
	c := &checker{
		x: array.NewExec(ctx, format.Limits{}), plugin: p, registry: r, editions: editions, target: target,
		rng: rand.New(rand.NewPCG(opts.Seed, 0)), seen: map[string]bool{}, varied: map[string]variety{},
		report: Report{Encoded: map[string]int{}},
	}
	c.usePortable(opts.Sandbox)
	c.checkDeclarations()
	c.checkGenerated(opts.Seed)
	c.checkGiven(opts)
	c.checkAlphabets()
	c.checkLong()
	c.checkFunctions(opts)
	c.checkStages(opts)
	c.checkIndexes(opts)
	c.checkFormats(opts)
	if c.hung {
		return Report{}, c.err() // the stuck call may still change the report
	}
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	c.checkCoverage()
	return c.report, c.err()
}

type checker struct {
	x        *array.Exec // only to fork from
	plugin   registry.Plugin
	registry *registry.Registry
	editions []string
	target   *registry.Target
	rng      *rand.Rand
	// writing are further options for the files that hold the plugin's arrays.
	writing []writer.Option

	seen     map[string]bool    // IDs of any kind
	varied   map[string]variety // by scheme
	report   Report
	failures []error
	hung     bool
}

func (c *checker) failf(detail string, args ...any) {
	c.failures = append(c.failures, fmt.Errorf(detail, args...))
}

// done reports whether to stop early. One fault tends to fail many inputs alike.
func (c *checker) done() bool {
	const enough = 5
	return c.hung || len(c.failures) >= enough || c.x.Context().Err() != nil
}

func (c *checker) err() error {
	if len(c.failures) == 0 {
		return nil
	}
	return fmt.Errorf("plugin %s: %w", c.plugin.Name, errors.Join(c.failures...))
}

// ownIDs returns the wire IDs that the plugin reads or writes.
func (c *checker) ownIDs() map[format.WireID]bool {
	ids := map[format.WireID]bool{}
	for _, r := range c.plugin.Readers {
		ids[r.ID] = true
	}
	for _, w := range c.plugin.Writers {
		for _, id := range w.IDs {
			ids[id] = true
		}
	}
	return ids
}

func (c *checker) checkCoverage() {
	var ids []string
	for _, r := range c.plugin.Readers {
		ids = append(ids, string(r.ID))
	}
	for _, r := range c.plugin.LayoutReaders {
		ids = append(ids, string(r.ID))
	}
	for _, t := range c.plugin.ExtTypes {
		ids = append(ids, string(t.ID))
	}
	c.report.Unread = append(slices.DeleteFunc(ids, func(id string) bool { return c.seen[id] }), c.report.Unread...)
	if len(c.failures) > 0 {
		return
	}
	for _, s := range c.plugin.Schemes {
		if c.report.Encoded[s.Name] == 0 {
			c.failf("scheme %s encoded none of the arrays: pass samples that suit it", s.Name)
		} else if c.varied[s.Name].count == 0 {
			c.failf("scheme %s encoded only nulls, zeros and empty values: pass samples that suit it", s.Name)
		}
	}
	if len(c.failures) == 0 && c.report.Arrays == 0 && len(c.plugin.Functions) == 0 {
		c.failf("no array reached the plugin: pass samples or stored nodes")
	}
}
