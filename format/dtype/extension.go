package dtype

import (
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
)

// ExtType declares one extension type together with its metadata, such as
// "timestamp in milliseconds, UTC". It is a new type, not an alias: it inherits
// from its storage only what it claims. Implementations are immutable.
//
// Value checks, printing, casts and filter literals are optional interfaces of
// the packages array, scalar, compute and expr.
type ExtType interface {
	// ID names the type in files.
	ID() format.ExtID
	// Metadata returns the bytes stored with the ID.
	Metadata() []byte
	// Storage declares, from the metadata, the dtype that holds the values.
	// Its top-level nullability is ignored: that belongs to the column.
	Storage() DType
	// Validate reports metadata that makes no sense.
	Validate() error
	// Claims says which operations of the storage apply to the type.
	Claims() Claims
	// String returns the type as people read it.
	String() string
}

// Claims is a set of behaviours that an extension type shares with its storage.
type Claims uint32

const (
	// Equality claims that two values are equal exactly when their storage is.
	Equality Claims = 1 << iota
	// Order claims that values order as their storage does. It implies Equality,
	// and allows minimum, maximum and pruning.
	Order
)

// ArrowExtType is an extension type that has an Arrow extension name.
type ArrowExtType interface {
	ExtType
	// ArrowExtension returns the Arrow extension name and its serialized metadata.
	ArrowExtension() (name, metadata string)
}

// ExtValue is a Go type whose values are those of an extension type, when Go values are
// written and read as rows. Its own structure, taken as any other Go type's, is the storage.
type ExtValue interface {
	// ExtType is called on the zero value.
	ExtType() ExtType
}

// Extension returns the dtype that t declares, after validating its metadata.
func Extension(t ExtType) (DType, error) {
	if err := t.Validate(); err != nil {
		return DType{}, format.Invalidf("extension type %s: %w", t.ID(), err)
	}
	storage := t.Storage().AsNonNullable()
	return DType{kind: KindExtension, nullable: storage.Nullable(), nested: &nested{ext: t, child: storage}}, nil
}

// Ext returns the declaration of an extension dtype, and nil for other kinds.
func (d DType) Ext() ExtType {
	if d.kind != KindExtension {
		return nil
	}
	return d.nested.ext
}

// Opaque returns an extension dtype that is known only by what a file or an Arrow
// schema says of it. It claims nothing, and has the nullability of storage.
func Opaque(id format.ExtID, metadata []byte, storage DType) DType {
	t := opaque{id, slices.Clone(metadata), storage.AsNonNullable()}
	return DType{kind: KindExtension, nullable: storage.Nullable(), nested: &nested{ext: t, child: t.storage}}
}

// IsOpaque reports whether d came from [Opaque].
func (d DType) IsOpaque() bool {
	_, ok := d.Ext().(opaque)
	return ok
}

type opaque struct {
	id       format.ExtID
	metadata []byte
	storage  DType
}

func (o opaque) ID() format.ExtID { return o.id }
func (o opaque) Metadata() []byte { return o.metadata }
func (o opaque) Storage() DType   { return o.storage }
func (opaque) Validate() error    { return nil }
func (opaque) Claims() Claims     { return 0 }
func (o opaque) String() string   { return fmt.Sprintf("%s(%s)", quoteOdd(string(o.id)), o.storage) }

// Equatable reports whether values of d can be tested for equality.
func (d DType) Equatable() bool {
	switch d.kind {
	case KindExtension:
		return d.Ext().Claims()&(Equality|Order) != 0 && d.Storage().Equatable()
	case KindStruct:
		return !slices.ContainsFunc(d.Fields(), func(f Field) bool { return !f.DType.Equatable() })
	case KindList, KindFixedSizeList:
		return d.Elem().Equatable()
	default:
		return d.kind != KindMap && d.kind != KindVariant
	}
}

// Ordered reports whether values of d have an order, and so a minimum and a maximum.
// Structs and lists order by their members, from the first.
func (d DType) Ordered() bool {
	switch d.kind {
	case KindExtension:
		return d.Ext().Claims()&Order != 0 && d.Storage().Ordered()
	case KindStruct:
		return !slices.ContainsFunc(d.Fields(), func(f Field) bool { return !f.DType.Ordered() })
	case KindList, KindFixedSizeList:
		return d.Elem().Ordered()
	default:
		return d.Equatable()
	}
}
