package function

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// texts returns the text that write appends for each of n rows.
func texts(x *array.Exec, n int, write func(dst []byte, row int) []byte) (array.Array, error) {
	out := builder.New(x, dtype.UTF8()).(*builder.Bytes)
	if err := out.Grow(n); err != nil {
		return nil, err
	}
	var text []byte
	for row := range n {
		text = write(text[:0], row)
		out.Append(text)
	}
	return out.Finish()
}

func twoTexts(x *array.Exec, args []array.Array) (a, b *array.Bytes, err error) {
	if a, err = whole[*array.Bytes](x, args[0]); err == nil {
		b, err = whole[*array.Bytes](x, args[1])
	}
	return a, b, err
}

// toUpper gives ß its capital, which Unicode's simple mapping lacks.
func toUpper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

func bindCase(convert func(rune) rune) bindFunc {
	return func(args []expr.Argument) (expr.Kernel, error) {
		if !are(args, 1, isText) {
			return refuse(args, "text")
		}
		return expr.Kernel{Result: dtype.UTF8(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
			return mapRunes(x, args[0], convert)
		}}, nil
	}
}

func mapRunes(x *array.Exec, a array.Array, convert func(rune) rune) (array.Array, error) {
	values, err := whole[*array.Bytes](x, a)
	if err != nil {
		return nil, err
	}
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(convert(rune(c)))
	}
	return texts(x, a.Len(), func(dst []byte, row int) []byte {
		dst = append(dst, values.At(row)...)
		for i, c := range dst {
			if c >= utf8.RuneSelf {
				return append(dst[:i], bytes.Map(convert, dst[i:])...)
			}
			dst[i] = ascii[c]
		}
		return dst
	})
}

func bindConcat(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 2, isText) {
		return refuse(args, "two texts; CAST(x AS utf8) makes one")
	}
	return expr.Kernel{Result: dtype.UTF8(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, b, err := twoTexts(x, args)
		if err != nil {
			return nil, err
		}
		return texts(x, a.Len(), func(dst []byte, row int) []byte { return append(append(dst, a.At(row)...), b.At(row)...) })
	}}, nil
}

func bindTrim(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 1, isText) {
		return refuse(args, "text")
	}
	isSpace := func(r rune) bool { return unicode.Is(unicode.Zs, r) }
	return expr.Kernel{Result: dtype.UTF8(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, err := whole[*array.Bytes](x, args[0])
		if err != nil {
			return nil, err
		}
		return texts(x, a.Len(), func(dst []byte, row int) []byte { return append(dst, bytes.TrimFunc(a.At(row), isSpace)...) })
	}}, nil
}

func bindSubstr(args []expr.Argument) (expr.Kernel, error) {
	isPositive := func(arg expr.Argument) bool {
		return arg.DType.IsInteger() && isNatural(arg) && arg.Value.Int() > 0
	}
	if len(args) < 2 || len(args) > 3 || !isText(args[0].DType) || !isPositive(args[1]) || !isPositive(args[len(args)-1]) {
		return refuse(args, "text, a first character and maybe a length, as constants above 0")
	}
	skipped, length := args[1].Value.Int()-1, int64(math.MaxInt64)
	if len(args) == 3 {
		length = args[2].Value.Int()
	}
	return expr.Kernel{Result: dtype.UTF8(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, err := whole[*array.Bytes](x, args[0])
		if err != nil {
			return nil, err
		}
		return texts(x, a.Len(), func(dst []byte, row int) []byte {
			text := a.At(row)
			text = text[bytesOfFirst(text, skipped):]
			return append(dst, text[:bytesOfFirst(text, length)]...)
		})
	}}, nil
}

// bytesOfFirst returns the size of the first n characters.
func bytesOfFirst(text []byte, n int64) (size int) {
	for ; n > 0 && size < len(text); n-- {
		_, width := utf8.DecodeRune(text[size:])
		size += width
	}
	return size
}

func textLength(x *array.Exec, args []array.Array) (array.Array, error) {
	a, err := whole[*array.Bytes](x, args[0])
	if err != nil {
		return nil, err
	}
	if !isText(a.DType()) {
		return numbers(x, a.Len(), func(row int) int64 { return int64(len(a.At(row))) })
	}
	return numbers(x, a.Len(), func(row int) int64 { return int64(utf8.RuneCount(a.At(row))) })
}

// character is text[i], which is empty past either end.
func character(x *array.Exec, args []array.Array) (array.Array, error) {
	a, err := whole[*array.Bytes](x, args[0])
	if err != nil {
		return nil, err
	}
	indexes, err := valuesAs[int64](x, args[1])
	if err != nil {
		return nil, err
	}
	return texts(x, a.Len(), func(dst []byte, row int) []byte {
		runes := bytes.Runes(a.At(row))
		if i, ok := position(indexes[row], len(runes)); ok {
			return utf8.AppendRune(dst, runes[i])
		}
		return dst
	})
}
