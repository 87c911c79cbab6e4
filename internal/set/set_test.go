package set

import (
	"math/rand/v2"
	"testing"
)

func TestHasDuplicateHashes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var hashes []uint64
	for range 300 {
		if HasDuplicateHashes(hashes) {
			t.Fatalf("found a duplicate among %d distinct hashes", len(hashes))
		}
		hashes = append(hashes, rng.Uint64())
		if !HasDuplicateHashes(append(hashes, hashes[rng.IntN(len(hashes))])) {
			t.Fatalf("missed a duplicate among %d hashes", len(hashes)+1)
		}
	}
}
