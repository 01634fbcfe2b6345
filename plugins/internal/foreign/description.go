package foreign

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Description is what the other end says that it offers.
type Description struct {
	Name, Version string
	// Reads are the IDs that Decode takes, and Writes those that Encode may give.
	Reads, Writes []format.WireID
	Schemes       []Scheme
	Editions      []format.Edition
	// DecodesRows says that Decode can be asked for only some rows.
	DecodesRows bool
}

// Scheme is a [registry.Scheme] without its functions.
type Scheme struct {
	Name            string
	Needs, Produces []format.WireID
	// DTypes names the kinds that it accepts.
	DTypes             []string
	Compact, Estimates bool
}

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

// CheckNames reports a name that is not fit to be shown.
func CheckNames(names []string) error {
	for _, name := range names {
		if !validName.MatchString(name) {
			return fmt.Errorf("describes the name %.140q, which is not 1 to 128 visible ASCII characters", name)
		}
	}
	return nil
}

// Check reports a description that cannot be used.
func (d *Description) Check() error {
	names := slices.Concat([]string{d.Name, cmp.Or(d.Version, "none")}, Convert[string](d.Reads), Convert[string](d.Writes))
	for _, s := range d.Schemes {
		names = append(append(names, s.Name), Convert[string](s.Needs)...)
		for _, name := range s.DTypes {
			if !isDTypeName(name) {
				return fmt.Errorf("describes a scheme for the unknown dtype %.80q", name)
			}
		}
		if len(d.Writes) == 0 {
			return fmt.Errorf("describes the scheme %.80q, but writes no ID", s.Name)
		}
	}
	for _, e := range d.Editions {
		names = append(names, slices.Concat([]string{e.Name}, Convert[string](e.Arrays), Convert[string](e.ExtTypes))...)
		if slices.ContainsFunc(format.Editions(), func(known format.Edition) bool { return known.Family() == e.Family() }) {
			return fmt.Errorf("describes an edition of the family %s, which is not its own", e.Family())
		}
	}
	return CheckNames(names)
}
