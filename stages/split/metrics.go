package split

import (
	"assay/internal/set"
	"assay/learn"
	"assay/runner/stage"
	"assay/table"
)

func reportMetrics(env *stage.Env, d *table.Dataset) {
	if env.DiscardsReports() {
		return
	}
	var count [table.Excluded + 1]float64
	for _, row := range d.Rows {
		count[row.Role]++
	}
	duplicates := countDuplicates(d)
	env.Metric("train_rows", count[table.Labelled]+count[table.Unlabelled])
	env.Metric("labelled_rows", count[table.Labelled])
	env.Metric("test_rows", count[table.Test])
	env.Metric("duplicate_rows", float64(duplicates))
	if duplicates > 0 {
		env.Notef("The features of some test rows also occur in training rows. The metric duplicate_rows counts them.")
	}
}

// countDuplicates counts the test rows whose features equal a training row's. Rows
// are compared by a 64-bit hash, made in one pass down each column.
func countDuplicates(d *table.Dataset) int {
	// A few features tell nearly all rows apart, which spares hashing a wide table.
	const screenedFeatures = 2
	if len(d.Features) == 0 || len(d.Features) > 2*screenedFeatures && !set.HasDuplicateHashes(hashRows(d, d.Features[:screenedFeatures])) {
		return 0
	}
	hashes := hashRows(d, d.Features)
	test := d.Where(table.Test)
	testCounts := make(map[uint64]int, len(test))
	for _, r := range test {
		testCounts[hashes[r]]++
	}
	duplicates := 0
	for i, row := range d.Rows {
		if n := testCounts[hashes[i]]; n > 0 && row.Role != table.Test && row.Role != table.Excluded {
			duplicates, testCounts[hashes[i]] = duplicates+n, 0
		}
	}
	return duplicates
}

func hashRows(d *table.Dataset, columns []string) []uint64 {
	hashes := make([]uint64, len(d.Rows))
	for _, name := range columns {
		for i, v := range d.Column(name).Values {
			hashes[i] = learn.Hash(hashes[i], v)
		}
	}
	return hashes
}
