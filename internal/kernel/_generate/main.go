// Command _generate writes the amd64 assembly of package kernel or of package lanes,
// as -pkg chooses. The commands below it write that of the codecs.
//
// A routine holds one loop for each width and picks among them itself, so Go calls it
// directly, and its arguments do not escape as they would through a table of functions.
// Operands are in Go's order: the reverse of Intel's, with the destination last.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	flag.Parse()
	ConstraintExpr("!purego")
	if flag.Lookup("pkg").Value.String() == "lanes" {
		unpack()
		unpackFunnel()
		pack()
	} else {
		kernels()
	}
	Generate()
}

func kernels() {
	add()
	progression()
	zigZag()
	alpDecode32()
	widen()
	narrow()
	gather()
	gatherShuffle()
	gatherFew()
	gatherFewXor()
	gatherPermute()
	expandRuns()
	countRepeats()
	sorted()
	maxEnd()
	minMaxLowWords()
	minMaxLowWordsMasks()
	minMaxFloat()
	minMaxFloatRange()
	views()
	prefixSum()
	ascii()
	utf8()
	checksum()
	probe()
	cleanViews()
	viewLengths()
	viewsOutside()
	extractBits()
	sumHalves()
	onesCount()
	for _, v := range []isa{avx2, avx512} {
		alpDecode64(v)
		minMax(v)
		minMaxValid(v)
		inSpan(v)
		inRangeFloat(v)
		compress(v)
	}
}
