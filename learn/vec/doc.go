// Package vec holds the arithmetic whose bits must not depend on the CPU: elementary
// functions, matrix products, distances and factorizations.
//
// Each element of a product is one chain of fused multiply-adds in index order. Vector
// lanes, tiles and workers only divide the elements among them. So a result is the same
// for every instruction set and worker count, and a row's result does not depend on the
// other rows.
//
// A function that takes a context and returns no error stops early when the context ends,
// and leaves its output unspecified. Check ctx.Err before keeping a result.
package vec

//go:generate go run -C ../../tools ./vec -pkg vec -out ../learn/vec/vector_amd64.s -stubs ../learn/vec/vector_amd64.go
//go:generate go run -C ../../tools ./neon ../learn/vec/vector_amd64.s
