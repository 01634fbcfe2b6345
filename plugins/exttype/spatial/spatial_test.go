package spatial_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/spatial"
	"github.com/vortex/vortex/registry"
)

func TestKindsComeBackFromFilesAndArrow(t *testing.T) {
	r, err := registry.New(spatial.Plugin())
	require.NoError(t, err)
	const coordinate = "struct<x: f64, y: f64, m: f64>"
	for kind, want := range map[spatial.Kind][2]string{
		spatial.Point:        {coordinate, "POINT M (0 0 0)"},
		spatial.Box:          {"struct<xmin: f64, ymin: f64, mmin: f64, xmax: f64, ymax: f64, mmax: f64>", "BOX M (0 0 0, 0 0 0)"},
		spatial.Polygon:      {"list<list<" + coordinate + ">>", "POLYGON M EMPTY"},
		spatial.MultiPolygon: {"list<list<list<" + coordinate + ">>>", "MULTIPOLYGON M EMPTY"},
		spatial.WKB:          {"binary", "0x"},
	} {
		for _, crs := range []string{"", "EPSG:4326", `{"type":"GeographicCRS"}`} {
			dt, err := spatial.Geometry(kind, spatial.XYM, crs)
			require.NoError(t, err)
			assert.Equal(t, want, [2]string{dt.Storage().String(), scalar.Zero(dt).String()})

			stored, err := r.ResolveType(dtype.Opaque(kind.ID(), dt.Ext().Metadata(), dt.Storage()))
			require.NoError(t, err)
			assert.Equal(t, dt.Ext(), stored.Ext())
			name, metadata := dt.Ext().(dtype.ArrowExtType).ArrowExtension()
			imported, err := r.ResolveArrow(name, metadata, dt.Storage())
			require.NoError(t, err)
			assert.Equal(t, dt.Ext(), imported.Ext())
		}
	}
}

func TestOtherForms(t *testing.T) {
	r, err := registry.New(spatial.Plugin())
	require.NoError(t, err)
	f64 := dtype.F64.DType().AsNullable()
	loose := dtype.Struct(dtype.Field{Name: "x", DType: f64}, dtype.Field{Name: "y", DType: f64})

	_, err = r.ResolveType(dtype.Opaque(spatial.Point.ID(), nil, loose))
	require.ErrorContains(t, err, "declares the storage")

	point, err := r.ResolveArrow("geoarrow.point", `{"crs":"OGC:CRS84"}`, loose)
	require.NoError(t, err)
	assert.Equal(t, "\x0a\x09OGC:CRS84", string(point.Ext().Metadata()))

	for metadata, storage := range map[string]dtype.DType{`{"edges":"spherical"}`: loose, "": dtype.FixedSizeList(f64, 2)} {
		dt, err := r.ResolveArrow("geoarrow.point", metadata, storage)
		require.NoError(t, err)
		assert.True(t, dt.IsOpaque())
	}
}
