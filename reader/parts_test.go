package reader_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestOnlyTheNamedPartsOfListsAndMapsAreRead(t *testing.T) {
	type item struct {
		Name  string
		Price int32
	}
	type order struct {
		Items []item
		Attrs map[string]string
	}
	r, rows := rand.New(rand.NewPCG(1, 2)), make([]order, 20_000)
	noise := func() string { return fmt.Sprintf("%x%x%x%x", r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64()) }
	for i := range rows {
		rows[i] = order{[]item{{noise(), 2}, {noise(), 3}}, map[string]string{"k": noise(), "l": noise()}}
	}
	file := Write(t, Must(writer.Column(t.Context(), rows)))
	for query, want := range map[string]string{
		"sum(Items[2].Price)": "60000", "sum(len(Items))": "40000", "sum(len(Attrs))": "40000", "max(map_keys(Attrs)[1])": `"k"`,
	} {
		var report reader.Report
		got := Strings(t, scanAll(t, Open(t, file), selecting(query+" AS x"), reader.ReportTo(&report)))
		assert.Equal(t, []string{"{x: " + want + "}"}, got, query)
		assert.Less(t, int(report.Bytes), len(file)/5, query)
	}
}
