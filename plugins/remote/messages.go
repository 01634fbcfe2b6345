package remote

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

// This file turns the protocol's messages into the module's own types, and back.

func encodingsOf(m *pb.Description) *foreign.Description {
	ids := foreign.Convert[format.WireID, string]
	d := &foreign.Description{
		Name: m.GetName(), Version: m.GetVersion(), Reads: ids(m.GetReads()), Writes: ids(m.GetWrites()), DecodesRows: m.GetDecodesRows(),
	}
	for _, s := range m.GetSchemes() {
		d.Schemes = append(d.Schemes, foreign.Scheme{
			Name: s.GetName(), Needs: ids(s.GetNeeds()), Produces: ids(s.GetProduces()), DTypes: s.GetDtypes(),
			Compact: s.GetCompact(), Estimates: s.GetEstimates(),
		})
	}
	for _, e := range m.GetEditions() {
		d.Editions = append(d.Editions, format.Edition{Name: e.GetName(), Arrays: ids(e.GetIds()), ExtTypes: foreign.Convert[format.ExtID](e.GetTypes())})
	}
	return d
}

func descriptionMessage(d *foreign.Description) *pb.Description {
	texts := foreign.Convert[string, format.WireID]
	m := &pb.Description{Name: d.Name, Version: d.Version, Reads: texts(d.Reads), Writes: texts(d.Writes), DecodesRows: d.DecodesRows}
	for _, s := range d.Schemes {
		m.Schemes = append(m.Schemes, &pb.Scheme{
			Name: s.Name, Needs: texts(s.Needs), Produces: texts(s.Produces), Dtypes: s.DTypes, Compact: s.Compact, Estimates: s.Estimates,
		})
	}
	for _, e := range d.Editions {
		m.Editions = append(m.Editions, &pb.Edition{Name: e.Name, Ids: texts(e.Arrays), Types: foreign.Convert[string](e.ExtTypes)})
	}
	return m
}

func checkDescription(m *pb.Description) error {
	names := slices.Concat(m.GetTypes(), m.GetFunctions())
	for _, f := range m.GetFormats() {
		names = append(append(names, f.GetName()), f.GetExtensions()...)
	}
	return cmp.Or(encodingsOf(m).Check(), foreign.CheckNames(names))
}

func nodeOf(id format.WireID, metadata []byte, buffers []wire.Buffer) *pb.Node {
	node := &pb.Node{Id: string(id), Metadata: metadata}
	for _, b := range buffers {
		node.Buffers = append(node.Buffers, &pb.Buffer{Align: uint32(b.Align), Data: b.Bytes})
	}
	return node
}

func buffersOf(node *pb.Node) (buffers []wire.Buffer) {
	for _, b := range node.GetBuffers() {
		buffers = append(buffers, wire.Buffer{Bytes: b.GetData(), Align: int(b.GetAlign())})
	}
	return buffers
}

// rowsMessage returns nil for all n rows, which is what an end that knows nothing of rows expects.
func rowsMessage(rows array.Rows, n int) *pb.Rows {
	if rows.Len() == n {
		return nil
	}
	return &pb.Rows{Runs: foreign.AppendRows(nil, rows)}
}

func rowsOf(x *array.Exec, m *pb.Rows, n int) (array.Rows, error) {
	if m == nil {
		return array.Range(0, n), nil
	}
	return foreign.ParseRows(x, m.GetRuns(), n)
}

func tableMessage(style arrowipc.Style, c *registry.Contents) (*pb.Table, error) {
	arrowType, err := style.WriteType(c.DType)
	table := &pb.Table{Type: arrowType}
	for _, key := range slices.Sorted(maps.Keys(c.Metadata)) {
		table.Metadata = append(table.Metadata, &pb.Entry{Key: key, Value: c.Metadata[key]})
	}
	return table, err
}

func contentsOf(r *registry.Registry, table *pb.Table) (*registry.Contents, error) {
	dt, err := arrowipc.ReadType(r, table.GetType())
	c := &registry.Contents{DType: dt, Metadata: map[string][]byte{}}
	for _, entry := range table.GetMetadata() {
		c.Metadata[entry.GetKey()] = slices.Clone(entry.GetValue())
	}
	return c, err
}
