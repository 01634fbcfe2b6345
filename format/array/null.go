package array

// Null is the canonical array of the null dtype.
type Null struct{ Base }

// NewNull returns n nulls.
func NewNull(n int) *Null { return &Null{Base{n: n}} }

// Encoding returns "null".
func (*Null) Encoding() Encoding { return "null" }

// Decode implements [Array].
func (*Null) Decode(_ *Exec, rows Rows) (Array, error) { return NewNull(rows.Len()), nil }

// DecodeValidity implements [ValidityDecoder].
func (*Null) DecodeValidity(x *Exec, rows Rows) (Validity, error) { return AllNull(x, rows.Len()) }

func (a *Null) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
