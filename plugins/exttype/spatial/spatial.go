// Package spatial holds geometries, laid out as GeoArrow lays them out with separate
// coordinates. They claim nothing, and no level inside a value is ever null.
//
//	vortex.st.point            struct<x, y> of f64, with z, m or both after them
//	vortex.st.box              struct<xmin, ymin, xmax, ymax>, likewise
//	vortex.st.linestring       list<point>
//	vortex.st.multipoint       list<point>
//	vortex.st.polygon          list<list<point>>
//	vortex.st.multilinestring  list<list<point>>
//	vortex.st.multipolygon     list<list<list<point>>>
//	vortex.st.wkb              binary, in the well-known form
//
// The metadata is protobuf, whose field 1 is the coordinate reference system.
// Files keep the dimensions only in the storage dtype.
package spatial

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// Edition permits writing the types.
const Edition = "spatial2026.08.0"

// Kind is a kind of geometry.
type Kind string

// The kinds.
const (
	Point           Kind = "point"
	Box             Kind = "box"
	LineString      Kind = "linestring"
	MultiPoint      Kind = "multipoint"
	Polygon         Kind = "polygon"
	MultiLineString Kind = "multilinestring"
	MultiPolygon    Kind = "multipolygon"
	WKB             Kind = "wkb"
)

var kinds = []Kind{Point, Box, LineString, MultiPoint, Polygon, MultiLineString, MultiPolygon, WKB}

// listDepth counts the lists around the coordinates.
var listDepth = map[Kind]int{LineString: 1, MultiPoint: 1, Polygon: 2, MultiLineString: 2, MultiPolygon: 3}

// ID returns the name of the kind in files.
func (k Kind) ID() format.ExtID { return "vortex.st." + format.ExtID(k) }

func (k Kind) arrowName() string { return "geoarrow." + string(k) }

// Dimensions names the ordinates of a coordinate.
type Dimensions string

// The dimensions. M is a measure, such as a distance along a road.
const (
	XY   Dimensions = "xy"
	XYZ  Dimensions = "xyz"
	XYM  Dimensions = "xym"
	XYZM Dimensions = "xyzm"
)

var allDimensions = []Dimensions{XY, XYZ, XYM, XYZM}

// Geometry returns the type of one kind of geometry. The coordinate reference system
// is such as "EPSG:4326", a PROJJSON object, or empty. [WKB] ignores the dimensions.
func Geometry(kind Kind, dimensions Dimensions, crs string) (dtype.DType, error) {
	if kind == WKB {
		dimensions = XY
	}
	return dtype.Extension(Type{kind, dimensions, crs})
}

// Plugin returns the plugin that reads every kind.
func Plugin() registry.Plugin {
	p := registry.Plugin{Name: "spatial", Editions: []format.Edition{{Name: Edition}}}
	for _, kind := range kinds {
		p.ExtTypes = append(p.ExtTypes, registry.ExtType{
			ID: kind.ID(), Read: kind.read, Parse: kind.parse, ArrowName: kind.arrowName(), FromArrow: kind.fromArrow,
		})
		p.Editions[0].ExtTypes = append(p.Editions[0].ExtTypes, kind.ID())
	}
	return p
}

// Type is the declaration of a geometry, as [dtype.DType.Ext] returns it.
type Type struct {
	kind       Kind
	dimensions Dimensions
	crs        string
}

// Kind returns the kind of geometry.
func (t Type) Kind() Kind { return t.kind }

// Dimensions returns the ordinates of each coordinate. It means nothing for [WKB].
func (t Type) Dimensions() Dimensions { return t.dimensions }

// CRS returns the coordinate reference system, or "" if there is none.
func (t Type) CRS() string { return t.crs }

// ID implements [dtype.ExtType].
func (t Type) ID() format.ExtID { return t.kind.ID() }

// Claims implements [dtype.ExtType].
func (Type) Claims() dtype.Claims { return 0 }

// Storage implements [dtype.ExtType].
func (t Type) Storage() dtype.DType {
	if t.kind == WKB {
		return dtype.Binary()
	}
	suffixes := []string{""}
	if t.kind == Box {
		suffixes = []string{"min", "max"}
	}
	var fields []dtype.Field
	for _, suffix := range suffixes {
		for _, ordinate := range t.dimensions {
			fields = append(fields, dtype.Field{Name: string(ordinate) + suffix, DType: dtype.F64.DType()})
		}
	}
	storage := dtype.Struct(fields...)
	for range listDepth[t.kind] {
		storage = dtype.List(storage)
	}
	return storage
}

// Validate implements [dtype.ExtType].
func (t Type) Validate() error {
	if !slices.Contains(kinds, t.kind) || !slices.Contains(allDimensions, t.dimensions) {
		return fmt.Errorf("there is no geometry %q of the dimensions %q", t.kind, t.dimensions)
	}
	if !utf8.ValidString(t.crs) {
		return fmt.Errorf("the coordinate reference system %.40q is not UTF-8", t.crs)
	}
	return nil
}

// String returns the type as in "point" or `linestring[xyz, "EPSG:4326"]`.
func (t Type) String() string {
	var details []string
	if t.dimensions != XY {
		details = append(details, string(t.dimensions))
	}
	if t.crs != "" {
		details = append(details, fmt.Sprintf("%.40q", t.crs))
	}
	if len(details) == 0 {
		return string(t.kind)
	}
	return fmt.Sprintf("%s[%s]", t.kind, strings.Join(details, ", "))
}
