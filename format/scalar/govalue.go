package scalar

import "github.com/vortex/vortex/format/dtype"

// GoValuer is an extension type whose values have a natural Go type, as timestamps
// have time.Time. Both conversions are exact, or fail.
type GoValuer interface {
	dtype.ExtType
	// ToGo returns the Go value of a non-null storage value.
	ToGo(storage Scalar) (any, error)
	// FromGo returns the storage value of v. Pass it to [Wrap] for a value of the type.
	FromGo(v any) (Scalar, error)
}
