package onpair

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/texttest"
)

func BenchmarkCodec(b *testing.B) {
	c := texttest.Prose(1, 1<<15)
	e := Train(c.Data, c.Offsets, Options{})
	d := e.Dict()
	codes, offsets := e.Encode(nil, nil, c.Data, c.Offsets)
	d.Expect(len(codes))
	text, bitmap, needle := make([]byte, len(c.Data)), make([]byte, c.Len()/8), []byte("harbours")
	run := func(name string, step func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, step())
			}
		})
	}
	decode := func() error { _, _, err := d.Decode(text, codes); return err }

	run("Train", func() error { Train(c.Data, c.Offsets, Options{}); return nil })
	for t := range tier.Each {
		run("Encode/"+t.String(), func() error { e.Encode(codes, offsets, c.Data, c.Offsets); return nil })
		run("Decode/"+t.String(), decode)
	}
	run("Equal", func() error { return d.Equal(bitmap, codes, offsets, c.Row(7)) })
	run("Contains", func() error { return d.Contains(bitmap, codes, offsets, needle) })
	// What the searches have to beat.
	run("DecodeThenEqual", func() error {
		err, want := decode(), c.Row(7)
		for row := range c.Len() {
			if bytes.Equal(text[c.Offsets[row]:c.Offsets[row+1]], want) {
				bitmap[row/8] |= 1 << (row % 8)
			}
		}
		return err
	})
	run("DecodeThenIndex", func() error { err := decode(); bytes.Count(text, needle); return err })
}
