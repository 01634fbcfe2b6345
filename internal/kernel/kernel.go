// Package kernel holds the hot loops that encodings share.
//
// Every kernel has the same shape. The exported function checks the sizes of its
// arguments and hands the data to a vector routine, which does as many leading
// elements as suits it and says how many that was. A plain Go twin does the rest,
// which on other CPUs and under the purego tag is all of it.
//
// Elements are little-endian and need no alignment. Widths count bytes. Bitmaps
// start at the lowest bit of their first byte, and the unused bits of an output's
// last byte are zero. An output may be longer than needed; one that is too short,
// like an unsupported width, is a bug in the caller and panics. No kernel
// allocates, or touches memory outside the slices that it is given.
package kernel

import (
	"fmt"
	"math/bits"
	"unsafe"
)

//go:generate go run -C _generate . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel

// Signed is any sized signed integer.
type Signed interface {
	int8 | int16 | int32 | int64
}

// Unsigned is any sized unsigned integer.
type Unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// Integer is any sized integer.
type Integer interface{ Signed | Unsigned }

// Float is any floating-point number that Go has.
type Float interface{ float32 | float64 }

// Number is any sized integer or floating-point number.
type Number interface{ Integer | Float }

// Cast views b as whole elements of T, which must hold no pointers.
func Cast[T any](b []byte) []T {
	n := len(b) / sizeOf[T]()
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), n)
}

// Bytes views the memory of s, whose elements must hold no pointers.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

func sizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// first is s[:n], but checked against the length of s rather than its capacity.
func first[T any](s []T, n int) []T { return s[:len(s):len(s)][:n] }

func bitmapBytes(n int) int { return (n + 7) / 8 }

func log2(width int) int { return bits.TrailingZeros(uint(width)) }

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

type badWidth int

func (w badWidth) Error() string { return fmt.Sprintf("kernel: unsupported width %d", int(w)) }

// count returns how many integers of width 1, 2, 4 or 8 fit in b.
func count(b []byte, width int) int {
	switch width {
	case 1, 2, 4, 8:
		return len(b) >> log2(width)
	}
	panic(badWidth(width))
}
