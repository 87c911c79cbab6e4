// Package tree names the types in the kernels' signatures, since the real package
// does not compile until they are generated. None is passed by value, so their
// layout does not matter.
package tree

type (
	cursor        struct{}
	sample        struct{}
	sumTable      struct{}
	laneMaxima    struct{}
	histogram     struct{}
	leafRule      struct{}
	rowValues     struct{}
	rowCases      struct{}
	term          struct{}
	thresholdDraw struct{}
	gradientPair  struct{}
)
