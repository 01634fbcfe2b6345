package array

// Coder is an array that holds each of its values once for many rows, as a dictionary or
// runs do. Functions and groupings then work on each value once.
type Coder interface {
	Array
	// Coding returns the chosen rows, of which there is at least one, without decoding values.
	Coding(x *Exec, rows Rows) (Coding, error)
}

// Coding is rows as positions among values.
type Coding struct {
	// Codes is integers, one for each row. A null code is a null row.
	Codes Array
	// Values has the dtype of the rows, nullability aside. It may hold values that no row has.
	Values Array
	// Key, if not nil, is a pointer that only codings of the same Values have. It lets callers remember results.
	Key any
}
