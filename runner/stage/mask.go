package stage

import (
	"cmp"
	"slices"

	"assay/table"
)

// applyTransform applies t so that it cannot pass a label to a feature unnoticed.
func (s Step) applyTransform(env *Env, t Transform, in *table.Dataset) (*table.Dataset, error) {
	if in.Column(in.Target) == nil || declaredTraits(t).ReadsTarget || declaredTraits(s.Options).ReadsTarget {
		return t.Apply(env, in)
	}
	if in.Partition.By == "" && len(in.Where(table.Test)) == 0 {
		return s.applyBeforeSplit(env, t, in)
	}
	masked := in.MaskLabels(in.Where(table.Unlabelled, table.Test, table.Excluded))
	out, err := t.Apply(env, masked)
	if err != nil || out == nil {
		return out, err
	}
	return restoreLabels(in, masked, out)
}

// applyBeforeSplit handles the case in which any row may still become a test row. It
// applies t with and without the labels, and sets the leak mark if a feature differs.
func (s Step) applyBeforeSplit(env *Env, t Transform, in *table.Dataset) (*table.Dataset, error) {
	env.ResetRand()
	out, err := t.Apply(env, in)
	if err != nil || out == nil {
		return out, err
	}
	probeEnv := NewEnv(env.ctx, env.seed, nil).WithFiles(env.files)
	probe, probeErr := t.Apply(probeEnv, in.MaskLabels(in.Where(table.Labelled, table.Unlabelled)))
	if probeErr != nil || probe == nil || probe.Len() != out.Len() {
		return nil, readsTargetError(in.Target, "fails or drops rows without")
	}
	for _, name := range out.Features {
		if !haveEqualValues(out.Column(name), probe.Column(name)) {
			return out.WithLeaks(s.Name + " computes the feature " + name + " from the target"), nil
		}
	}
	return out, nil
}

// restoreLabels puts the columns of in back where out still has their masked copies.
func restoreLabels(in, masked, out *table.Dataset) (*table.Dataset, error) {
	out = out.Clone()
	out.Columns = slices.Clone(out.Columns)
	if out.Target == in.Target && !out.TaskStated {
		out.Task = in.Task // The masked labels may suggest another task.
	}
	rows, reordered := matchRows(in.Rows, out.Rows)
	for j, original := range in.Columns {
		copied := masked.Columns[j]
		if copied == original {
			continue
		}
		index := slices.IndexFunc(out.Columns, func(c *table.Column) bool { return c.Name == original.Name })
		if index < 0 {
			continue
		}
		if reordered {
			original, copied = original.Take(rows), copied.Take(rows)
		}
		if !haveEqualValues(out.Columns[index], copied) {
			return nil, readsTargetError(original.Name, "rewrites")
		}
		out.Columns[index] = original
	}
	return out, nil
}

// matchRows returns the index in before of each row of after, or -1 for a new row.
func matchRows(before, after []table.Row) (indices []int, reordered bool) {
	if slices.EqualFunc(before, after, func(a, b table.Row) bool { return a.ID == b.ID }) {
		return nil, false
	}
	indexByID := make(map[int32]int, len(before))
	for i, row := range before {
		indexByID[row.ID] = i + 1
	}
	for _, row := range after {
		indices = append(indices, indexByID[row.ID]-1)
	}
	return indices, true
}

func haveEqualValues(a, b *table.Column) bool {
	return a == b || a != nil && b != nil && slices.EqualFunc(a.Values, b.Values, func(x, y float64) bool { return cmp.Compare(x, y) == 0 })
}

func readsTargetError(column, action string) error {
	return table.Errorf("the stage %s the labels in column %q, but its Traits do not declare ReadsTarget", action, column)
}
