package plugintest_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/decimal"
	"github.com/vortex/vortex/plugins/exttype/json"
	"github.com/vortex/vortex/plugins/exttype/spatial"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/tensor"
	"github.com/vortex/vortex/plugins/exttype/uuid"
	"github.com/vortex/vortex/plugins/plugintest"
)

// The plugins that read encodings are checked in their own packages, with samples that suit them.

func TestBuiltInLayoutsAndIndexes(t *testing.T) {
	t.Parallel()
	for _, p := range plugins.Default().Plugins() {
		if len(p.LayoutWriters)+len(p.IndexWriters) > 0 {
			t.Run(p.Name, func(t *testing.T) { plugintest.Run(t, p) })
		}
	}
}

func TestBuiltInExtensionTypes(t *testing.T) {
	t.Parallel()
	dtypes := []dtype.DType{
		Must(temporal.Date(temporal.Days)), Must(temporal.Time(temporal.Seconds)), Must(temporal.Duration(temporal.Nanoseconds)),
		Must(temporal.Timestamp(temporal.Milliseconds, "UTC")), uuid.DType(), Must(uuid.Versioned(4)), json.DType(),
		Must(tensor.Vector(dtype.F32, 3)), Must(tensor.FixedShape(dtype.I16, tensor.Shape{Sizes: []uint32{2, 3}})),
	}
	for _, kind := range []spatial.Kind{
		spatial.Point, spatial.Box, spatial.LineString, spatial.MultiPoint, spatial.Polygon, spatial.MultiLineString, spatial.MultiPolygon, spatial.WKB,
	} {
		dtypes = append(dtypes, Must(spatial.Geometry(kind, spatial.XY, "EPSG:4326")))
	}
	for _, p := range plugins.Default().Plugins() {
		if len(p.ExtTypes) == 0 {
			continue
		}
		var samples []array.Array
		for _, dt := range dtypes {
			for _, ext := range p.ExtTypes {
				if ext.ID == dt.Ext().ID() {
					samples = append(samples, sampleOf(t, dt.AsNullable()))
				}
			}
		}
		report, err := plugintest.Check(t.Context(), p, plugintest.Options{Samples: samples})
		require.NoError(t, err)
		assert.Empty(t, report.Unread, p.Name)
	}
}

// sampleOf returns a null, and whichever of some candidates are values of the extension type.
func sampleOf(t *testing.T, dt dtype.DType) array.Array {
	values := []scalar.Scalar{scalar.Null(dt)}
	for _, storage := range RandomValues(rand.New(rand.NewPCG(1, 2)), dt.Storage(), 100) {
		if v, err := scalar.Wrap(dt, storage); err == nil {
			values = append(values, v)
		}
	}
	return FromScalars(t, dt, values)
}

func TestBuiltInWriterOfWidenedDecimals(t *testing.T) {
	narrow := Must(dtype.Decimal(2, 1)).AsNullable()
	values := FromScalars(t, narrow, RandomValues(rand.New(rand.NewPCG(1, 2)), narrow, 100))
	plugintest.Run(t, decimal.WidenPlugin(), Must(array.NewWiden(Must(dtype.Decimal(30, 1)).AsNullable(), values)))
}
