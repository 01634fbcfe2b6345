package examples_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vortex/vortex/examples/pages"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestPages(t *testing.T) { plugintest.Run(t, pages.Plugin()) }

func TestPagesHoldAnyTable(t *testing.T) {
	known := with(pages.Plugin())
	testkit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		table := testkit.RandomTable(t, r, testkit.OneOf(r, 0, 1, 1000, 2001))
		data := testkit.Write(t, table, writer.Registry(known), writer.Editions("pages"), writer.Layouts("struct", "pages", "flat"))
		file, start := open(data, known), r.IntN(table.Len()+1)
		testkit.RequireSame(t, table, testkit.Read(t, file))
		testkit.RequireSame(t, array.Select(table, array.Range(start, table.Len())), testkit.Read(t, file, reader.Rows(int64(start), int64(table.Len()))))
	})
}
