package builder

// Truncate drops the rows of a builder from [NewCopying] after the first n, with whatever an append
// that failed has left behind. The builder can then be used again.
func Truncate(b Builder, n int) {
	switch b := b.(type) {
	case *Wrapper:
		Truncate(b.storage.pending, n)
	case *Null:
		b.rows.truncate(n)
	case *Bool:
		b.values.truncate(n)
		b.rows.truncate(n)
	case *Bytes:
		if len(b.offsets) > n {
			b.offsets, b.data = b.offsets[:n+1], b.data[:b.offsets[n]]
		}
		b.rows.truncate(n)
	case *Struct:
		for i := range b.fields {
			Truncate(b.fields[i].pending, n)
		}
		b.rows.truncate(n)
	case *FixedSizeList:
		Truncate(b.elements.pending, n*b.dt.ListSize())
		b.rows.truncate(n)
	case *List:
		if b.offsets, b.sizes, b.open = b.offsets[:n], b.sizes[:n], 0; n > 0 {
			b.open = int(b.offsets[n-1] + b.sizes[n-1])
		}
		Truncate(b.elements.pending, b.open)
		b.rows.truncate(n)
	case interface{ truncateFixed(n int) }:
		b.truncateFixed(n)
	}
}

func (b *fixed) truncateFixed(n int) {
	b.data = b.data[:b.bytesOf(n)]
	b.rows.truncate(n)
}

func (r *rows) truncate(n int) {
	r.n, r.err = n, nil
	r.valid.truncate(n)
}

func (b *bits) truncate(n int) {
	if n < b.n {
		b.bitmap().Fill(n, b.n, false)
		b.bytes, b.n = b.bytes[:(n+7)/8], n
	}
}
