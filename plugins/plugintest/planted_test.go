package plugintest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

// bases stores text of the letters A, C, G and T as numbers from 0 to 3. No generated text suits it.
type bases struct {
	array.Base
	codes   []byte
	offsets []uint32
	fault   fault
}

const alphabet = "ACGT"

func (*bases) Encoding() array.Encoding { return "bases" }

func (a *bases) at(row int) (text string) {
	if a.fault == "counts rows in 16 bits" {
		row = int(uint16(row))
	}
	codes := a.codes[a.offsets[row]:a.offsets[row+1]]
	for i, code := range codes {
		text += string(alphabet[code&3])
		if a.fault == "marks what it has read" {
			codes[i] |= 4
		}
	}
	return text
}

func (a *bases) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	b := builder.NewCopying(x, a.DType()).(*builder.Bytes)
	for row := range rows.All() {
		b.AppendString(a.at(row))
	}
	return b.Finish()
}

// Match answers only where it has a fault to show.
func (a *bases) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	var test func(value string) bool
	literal, isEquality := p.Equals()
	prefix, _ := p.Prefix()
	runs, _ := p.Literals()
	switch {
	case a.fault == "takes = for a prefix" && isEquality:
		test = func(value string) bool { return strings.HasPrefix(value, literal.Text()) }
	case a.fault == "takes other letters for A" && isEquality:
		toA := func(r rune) rune { return rune(alphabet[max(0, strings.IndexRune(alphabet, r))]) }
		test = func(value string) bool { return value == strings.Map(toA, literal.Text()) }
	case a.fault == "takes LIKE for a prefix" && prefix != "" && len(runs) == 2:
		test = func(value string) bool { return strings.HasPrefix(value, prefix) }
	}
	var matches []bool
	for row := range rows.All() {
		matches = append(matches, test != nil && test(a.at(row)) != p.Negated())
	}
	return array.PackBools(matches), test != nil, x.Context().Err()
}

func basesPlugin(f fault) registry.Plugin {
	const id = "example.bases"
	read := func(_ *array.Exec, n *wire.Node) (array.Array, error) {
		if f == "gives errors of no kind" && n.NumBuffers() != 2 {
			return nil, errors.New("the wrong number of buffers")
		}
		n.Require(n.DType.Equal(dtype.UTF8()), "not text")
		codes, offsets := n.Buffer(0), kernel.Cast[uint32](n.Values(1, n.Len+1, 4))
		n.Require(n.Err() == nil && slices.IsSorted(offsets) && int(offsets[n.Len]) <= len(codes), "bad offsets")
		return &bases{array.NewBase(n.DType, n.Len), codes, offsets, f}, nil
	}
	write := func(_ *array.Exec, a *bases) (*wire.Parts, error) {
		codes := slices.Clone(a.codes)
		for i := range codes {
			codes[i] &= 3
		}
		return &wire.Parts{Buffers: []wire.Buffer{{Bytes: codes}, {Bytes: kernel.Bytes(a.offsets), Align: 4}}}, nil
	}
	encode := func(_ *array.Exec, in *registry.Input) (array.Array, error) {
		letters, texts := alphabet, in.Array.(*array.Bytes)
		if f == "swaps letters" {
			letters = "AGCT"
		}
		a := &bases{array.NewBase(texts.DType(), texts.Len()), nil, []uint32{0}, f}
		for row := range texts.Len() {
			for _, letter := range texts.At(row) {
				code := strings.IndexByte(letters, letter)
				if code < 0 || f == "takes only empty text" {
					return nil, nil
				}
				a.codes = append(a.codes, byte(code))
			}
			a.offsets = append(a.offsets, uint32(len(a.codes)))
		}
		if f == "clears its input" {
			clear(texts.Views())
		}
		return a, nil
	}
	scheme := registry.Scheme{Name: "bases", IDs: []format.WireID{id}, Accepts: dtype.UTF8().Equal, Encode: encode}
	if size, wild := map[fault]int{"promises nothing": 1, "promises too much": 1 << 30}[f]; wild {
		scheme.Estimate = func(*array.Exec, *registry.Input) (int, error) { return size, nil }
	}
	return registry.Plugin{
		Name: "bases", Readers: []registry.Reader{{ID: id, Read: read}}, Writers: []registry.Writer{registry.WriterOf("bases", id, write)},
		Schemes: []registry.Scheme{scheme}, Editions: []format.Edition{{Name: "bases2026.01.0", Arrays: []format.WireID{id}}},
	}
}

func TestFaultsOfAPickySchemeAreCaughtWithoutSamples(t *testing.T) {
	plugintest.Run(t, basesPlugin(""))
	for f, want := range map[fault]string{
		"swaps letters":             ", want ",
		"takes only empty text":     "encoded only nulls, zeros and empty values",
		"takes = for a prefix":      "method Match: .*= ",
		"takes other letters for A": "method Match: .*= ",
		"takes LIKE for a prefix":   "method Match: .*like ",
		"counts rows in 16 bits":    "70103 rows with scheme bases",
		"marks what it has read":    "wrote into the node's bytes",
		"clears its input":          "changed its input",
		"gives errors of no kind":   "an error of no kind",
		"promises nothing":          "the estimate is 1 bytes",
		"promises too much":         "the estimate is 1073741824 bytes",
	} {
		t.Run(string(f), func(t *testing.T) {
			_, err := plugintest.Check(t.Context(), basesPlugin(f), plugintest.Options{})
			require.Error(t, err)
			assert.Regexp(t, want, err.Error())
		})
	}
}

func TestUnwiseDeclarationsAreReported(t *testing.T) {
	p := plugin("")
	p.Readers = append(p.Readers, registry.Reader{ID: "vortex.mine", Read: p.Readers[0].Read})
	p.Editions = append(p.Editions, format.Edition{Name: "core2099.01.0", Arrays: []format.WireID{"example.typo"}})
	require.NoError(t, plugins.Default().Register(p))
	report, err := plugintest.Check(t.Context(), p, plugintest.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"the edition core2099.01.0 is named as those of Rust Vortex are", "no plugin reads example.typo",
		"vortex.mine is under a reserved prefix: give your IDs one of your own", "no edition has vortex.mine, so no file can be written with it",
	}, report.Warnings)
}

// lossy parses another value than it prints.
type lossy struct{ scalar.Formatter }

func (lossy) ParseValue(string) (scalar.Scalar, error) { return scalar.Of[uint32](1), nil }

func TestFaultyTextFormsAndFunctionsAreCaught(t *testing.T) {
	plugintest.Run(t, ipv4.Plugin())
	p := ipv4.Plugin()
	sound, err := p.ExtTypes[0].Read(nil, dtype.DType{})
	require.NoError(t, err)
	p.ExtTypes[0].Read = func([]byte, dtype.DType) (dtype.ExtType, error) { return lossy{sound.(scalar.Formatter)}, nil }
	_, err = plugintest.Check(t.Context(), p, plugintest.Options{})
	assert.ErrorContains(t, err, "does not parse back")

	for want, apply := range map[string]func(row int, v uint8) uint8{
		"rows 25 to 50 alone":     func(row int, _ uint8) uint8 { return uint8(row) },
		"claims to be increasing": func(_ int, v uint8) uint8 { return v % 7 },
	} {
		eval := func(x *array.Exec, args []array.Array) (array.Array, error) {
			in, err := array.As[array.Fixed](x, args[0], array.All(args[0]))
			out := slices.Clone(in.Data())
			for row, v := range out {
				out[row] = apply(row, v)
			}
			return array.FromSlice(out), err
		}
		u8 := dtype.U8.DType()
		bind := func([]expr.Argument) (expr.Kernel, error) {
			return expr.Kernel{Result: u8, Params: []dtype.DType{u8}, Eval: eval, Increasing: true}, nil
		}
		_, err := plugintest.Check(t.Context(), registry.Plugin{Name: "f", Functions: []expr.Function{{Name: "f", Bind: bind}}}, plugintest.Options{})
		assert.ErrorContains(t, err, want)
	}
}
