package remote

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

var kindNames = map[dtype.Kind]string{
	dtype.KindNull: "null", dtype.KindBool: "bool", dtype.KindDecimal: "decimal", dtype.KindUTF8: "utf8",
	dtype.KindBinary: "binary", dtype.KindStruct: "struct", dtype.KindList: "list",
	dtype.KindFixedSizeList: "fixed_size_list", dtype.KindMap: "map", dtype.KindExtension: "extension",
	dtype.KindVariant: "variant",
}

// nameOf returns what a scheme's list of dtypes calls dt.
func nameOf(dt dtype.DType) string {
	if dt.Kind() == dtype.KindPrimitive {
		return dt.PType().String()
	}
	return kindNames[dt.Kind()]
}

func isDTypeName(name string) bool {
	for p := dtype.U8; p <= dtype.F64; p++ {
		if name == p.String() {
			return true
		}
	}
	for _, kind := range kindNames {
		if name == kind {
			return true
		}
	}
	return false
}

// Names go into files, messages and terminals.
var validName = regexp.MustCompile(`^[[:graph:]]{1,128}$`)

func checkDescription(d *pb.Description) error {
	names := slices.Concat([]string{d.GetName()}, d.GetReads(), d.GetWrites())
	for _, s := range d.GetSchemes() {
		names = append(append(names, s.GetName()), s.GetNeeds()...)
		for _, name := range s.GetDtypes() {
			if !isDTypeName(name) {
				return fmt.Errorf("describes a scheme for the unknown dtype %.80q", name)
			}
		}
		if len(d.GetWrites()) == 0 {
			return fmt.Errorf("describes the scheme %.80q, but writes no ID", s.GetName())
		}
	}
	for _, e := range d.GetEditions() {
		names = append(append(names, e.GetName()), e.GetIds()...)
		family := format.Edition{Name: e.GetName()}.Family()
		if slices.ContainsFunc(format.Editions(), func(known format.Edition) bool { return known.Family() == family }) {
			return fmt.Errorf("describes an edition of the family %s, which is not its own", family)
		}
	}
	for _, name := range names {
		if !validName.MatchString(name) {
			return fmt.Errorf("describes the name %.140q, which is not 1 to 128 visible ASCII characters", name)
		}
	}
	return nil
}

// plugin returns what the description offers.
func (p *proxy) plugin() registry.Plugin {
	d := p.description
	plugin := registry.Plugin{Name: d.GetName()}
	for _, id := range convert[format.WireID](d.GetReads()) {
		plugin.Readers = append(plugin.Readers, registry.Reader{ID: id, Read: p.read})
	}
	if len(d.GetWrites()) > 0 {
		plugin.Writers = []registry.Writer{{Encoding: p.encoding(), IDs: convert[format.WireID](d.GetWrites()), Write: p.write}}
	}
	for _, s := range d.GetSchemes() {
		plugin.Schemes = append(plugin.Schemes, p.scheme(s))
	}
	for _, e := range d.GetEditions() {
		plugin.Editions = append(plugin.Editions, format.Edition{Name: e.GetName(), Arrays: convert[format.WireID](e.GetIds())})
	}
	return plugin
}

func convert[To, From ~string](list []From) []To {
	converted := make([]To, len(list))
	for i, s := range list {
		converted[i] = To(s)
	}
	return converted
}
