package array

// Selection is a slice or filter of a child that has not been carried out yet.
type Selection struct {
	Base
	child Array
	rows  Rows
}

// Select returns the chosen rows of a without decoding anything. Rows out of
// bounds give an error when the result is decoded.
func Select(a Array, rows Rows) Array {
	if rows.start >= 0 && rows.end <= a.Len() {
		if rows.count == a.Len() {
			return a
		}
		switch a := a.(type) {
		case *Selection:
			return &Selection{Base{a.dt, rows.count}, a.child, a.rows.Pick(rows)}
		case *Widen:
			return &Widen{Base{a.dt, rows.count}, Select(a.child, rows)}
		}
	}
	return &Selection{Base{a.DType(), rows.count}, a, rows}
}

// Encoding returns "selection".
func (*Selection) Encoding() Encoding { return "selection" }

// Child returns the array that is selected from.
func (a *Selection) Child() Array { return a.child }

// Rows returns the rows of the child that are selected.
func (a *Selection) Rows() Rows { return a.rows }

// Children implements [Parent].
func (a *Selection) Children() []Child { return []Child{{"child", a.child}} }

// Decode implements [Array].
func (a *Selection) Decode(x *Exec, rows Rows) (Array, error) {
	return Step(x, a.child, a.rows.Pick(rows))
}

// DecodeInto implements [IntoDecoder].
func (a *Selection) DecodeInto(x *Exec, rows Rows, sink Sink) (Validity, error) {
	return DecodeInto(x, a.child, a.rows.Pick(rows), sink)
}

// DecodeValidity implements [ValidityDecoder].
func (a *Selection) DecodeValidity(x *Exec, rows Rows) (Validity, error) {
	return DecodeValidity(x, a.child, a.rows.Pick(rows))
}
