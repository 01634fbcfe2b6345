// Package ipv4 is a whole extension type, with a function: Internet addresses, stored as u32.
package ipv4

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

const id = "example.ipv4"

// Plugin returns the reader of the type, a function of it, and the edition.
func Plugin() registry.Plugin {
	read := func([]byte, dtype.DType) (dtype.ExtType, error) { return ipv4{}, nil }
	return registry.Plugin{
		Name:      "ipv4",
		Version:   "1.0",
		ExtTypes:  []registry.ExtType{{ID: id, Read: read}},
		Functions: []expr.Function{{Name: "is_private", Bind: bindIsPrivate}},
		Editions:  []format.Edition{{Name: "net2026.12.0", ExtTypes: []format.ExtID{id}}},
	}
}

type ipv4 struct{}

func (ipv4) ID() format.ExtID     { return id }
func (ipv4) Metadata() []byte     { return nil }
func (ipv4) Storage() dtype.DType { return dtype.U32.DType() }
func (ipv4) Validate() error      { return nil }
func (ipv4) Claims() dtype.Claims { return dtype.Order }
func (ipv4) String() string       { return "ipv4" }

// FormatValue makes the type a [scalar.Formatter].
func (ipv4) FormatValue(storage scalar.Scalar) string { return Address(storage.Bits()).String() }

// ParseValue makes the type a [scalar.Parser].
func (t ipv4) ParseValue(text string) (scalar.Scalar, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return scalar.Scalar{}, errors.New("write it as 192.0.2.1")
	}
	return t.FromGo(address)
}

// ToGo and FromGo make the type a [scalar.GoValuer], whose Go values are those of package netip.
func (ipv4) ToGo(storage scalar.Scalar) (any, error) {
	return toAddr(uint32(storage.Bits())), nil
}

func (ipv4) FromGo(v any) (scalar.Scalar, error) {
	address, _ := v.(netip.Addr)
	if !address.Is4() {
		return scalar.Scalar{}, format.Invalidf("%v is not an address of version 4", v)
	}
	return scalar.Of(binary.BigEndian.Uint32(address.AsSlice())), nil
}

// Address is a value of the type, as a field of a Go row.
type Address uint32

// ExtType implements [dtype.ExtValue].
func (Address) ExtType() dtype.ExtType { return ipv4{} }

func (a Address) String() string {
	return fmt.Sprintf("%d.%d.%d.%d", byte(a>>24), byte(a>>16), byte(a>>8), byte(a))
}
