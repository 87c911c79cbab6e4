package analysis

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"assay/runner/result"
)

// DescribeSampling returns what a later run needs to tell a change in s from noise.
func (s *Series) DescribeSampling() *result.Sampling {
	hash := func(data []byte) string {
		sum := sha256.Sum256(data)
		return fmt.Sprintf("%x", sum[:8])
	}
	var digests []byte
	splits := s.listSplits()
	for _, digest := range splits {
		digests = binary.LittleEndian.AppendUint64(digests, digest)
	}
	sampling := &result.Sampling{TestRows: hash(digests), Resampled: len(splits) > s.Cell.Folds}
	if stages := s.listRandomStages(); stages != nil {
		sampling.Seeds = hash(fmt.Appendf(nil, "%d %d %q", s.Cell.Seed, s.Cell.Repeats, stages))
	}
	if e := s.estimateOverSeeds(); e.Defined() {
		sampling.SeedError = &result.StandardError{Value: e.StandardError, DF: e.DF}
	}
	if e := s.Estimate; e.Defined() && s.Basis.CoversData() {
		sampling.TotalError = &result.StandardError{Value: e.StandardError, DF: e.DF}
	}
	return sampling
}
