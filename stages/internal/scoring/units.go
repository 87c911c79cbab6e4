package scoring

import (
	"cmp"

	"assay/learn"
	"assay/learn/metric"
	"assay/table"
)

// FindUnits chooses the independent units of rows that partition held out. group and order
// may be nil. After a split along the order, a block spans every group, since stations share
// their weather.
func FindUnits(partition table.Partition, rows []table.Row, group, order []float64) metric.Units {
	ids := make([]uint64, len(rows))
	switch {
	case partition.Independent:
	case group != nil && partition.By != "block" && partition.By != "time":
		for i, value := range group {
			ids[i] = learn.Hash(0, value)
		}
		return metric.NewUnorderedUnits(metric.GroupUnits, ids)
	case order != nil:
		return metric.NewBlockUnits(order)
	case partition.By == "position": // The file's order may be a series.
		return metric.NewBlockUnits(table.RowIDs(rows).Values)
	}
	for i, row := range rows {
		ids[i] = uint64(cmp.Or(row.Cluster, row.ID))
	}
	return metric.NewUnorderedUnits(metric.RowUnits, ids)
}
