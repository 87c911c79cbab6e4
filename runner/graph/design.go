package graph

import (
	"assay/learn"
	"assay/table"
)

// Design describes the data that a splitter divided, and how it did so.
type Design struct {
	Roles     table.Roles
	Partition table.Partition
	// RowCount and TargetDigest describe the splitter's input. The digest tells data sets apart.
	RowCount     int
	TargetDigest uint64
	// TrainCount and TestCount count the rows in each partition. A split may leave others out.
	TrainCount, TestCount int
}

func describeDesign(in, out *table.Dataset) *Design {
	d := &Design{Roles: out.Roles, Partition: out.Partition, RowCount: in.Len(), TestCount: len(out.Where(table.Test))}
	d.TrainCount = len(out.Where(table.Labelled, table.Unlabelled))
	if target := in.Column(in.Target); target != nil {
		for _, v := range target.Values {
			d.TargetDigest = learn.Hash(d.TargetDigest, v)
		}
	}
	return d
}
