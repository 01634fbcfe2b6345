// Package lanes implements the FastLanes layout, in which integers come in blocks of 1,024.
//
// A block of T-bit integers is a table of T rows, each 128 bytes wide, so it has
// 1024/T columns, the lanes. Row r is the 128 bytes that start at element
//
//	order[r/8]*16 + r%8*128, where order is 0 4 2 6 1 5 3 7
//
// Packing to W bits joins the low W bits of each lane's values, first row lowest, and
// cuts them into W words of T bits. Word k of every lane makes row k of the packed
// block. Every step thus does the same to all lanes, whatever the size of a vector.
//
// Widths count bytes and are 1, 2, 4 or 8. Outputs must not overlap inputs. A bad width
// or a short slice is a bug in the caller and panics.
package lanes

import "fmt"

//go:generate go run -C ../_generate . -out ../lanes/vector_amd64.s -stubs ../lanes/vector_amd64.go -pkg lanes

// BlockLen is the number of values in a block.
const BlockLen = 1024

const rowBytes = BlockLen / 8

// BlockBytes returns the size of a block that is packed to the given number of bits.
func BlockBytes(bits int) int { return rowBytes * bits }

// order is its own inverse.
var order = [8]int{0, 4, 2, 6, 1, 5, 3, 7}

// rowStart returns the position in a block of the first element of a row.
func rowStart(row int) int { return order[row>>3&7]*16 + row&7*128 }

func checkShape(width, bits int) {
	if width != 1 && width != 2 && width != 4 && width != 8 || bits < 0 || bits > 8*width {
		panic(fmt.Sprintf("lanes: unsupported shape: %d bits at width %d", bits, width))
	}
}

// countBlocks returns the number of blocks in values, and checks that packed holds as many.
func countBlocks(values, packed []byte, width, bits int) int {
	checkShape(width, bits)
	blocks := len(values) / (BlockLen * width)
	if len(values) != blocks*BlockLen*width || len(packed) < blocks*BlockBytes(bits) {
		panic(fmt.Sprintf("lanes: %d bytes at width %d and %d bytes at %d bits are not the same whole blocks",
			len(values), width, len(packed), bits))
	}
	return blocks
}
