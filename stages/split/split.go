package split

import (
	"errors"
	"slices"

	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
	"assay/table/audit"
)

func init() {
	stage.Register[Split]("split", "Divides the rows into training and test rows, and can hide training labels. "+
		"Stages after it learn from the training rows only. A row with a missing target is never a test row.",
		stage.Metric{Name: "train_rows", Doc: "The training rows, labelled or not."},
		stage.Metric{Name: "labelled_rows", Doc: "The training rows that have their label."},
		stage.Metric{Name: "test_rows", Doc: "The test rows."},
		stage.Metric{Name: "duplicate_rows", Doc: "The test rows whose features all equal those of a training row."})
}

// Split is the split stage.
type Split struct {
	By          string   `opt:"by" oneof:"random position group block time" doc:"How to divide: at random within each class, by position in the file, by whole groups, by blocks of the order column (of the file, if there is none), or with the latest rows as the test rows. The default is time for a forecast, else group if there is a group column, else block if there is an order column, else random. On such data, and on rows whose values show a series or groups, random sets the leak mark."`
	Train       amount   `opt:"train" doc:"The size of the training partition: a count such as 20, or a fraction such as 0.7 or 70%. It counts groups or blocks where those are divided, and otherwise rows."`
	Test        amount   `opt:"test" doc:"The size of the test partition, in place of train. The default is 25%."`
	K           int      `opt:"folds" min:"2" max:"10000" doc:"Cross-validate with this many folds, in place of train or test. By time, each fold trains on earlier rows only, which is a backtest with a rolling origin; test or test_from may then give the period that the folds divide."`
	Sliding     float64  `opt:"sliding" above:"0" doc:"By time, train on only this length of the latest training rows, in the units of block. Without it the training period expands from fold to fold."`
	Block       float64  `opt:"block" above:"0" doc:"The length of a block, in the order column's units, or in days if it holds dates. Test blocks are evenly spaced, so a fraction of 0.5 takes every second one. Without a length, the test rows are one contiguous range."`
	Gap         float64  `opt:"gap" above:"0" doc:"Leave out the training rows within this distance of a test row, in the units of block, or in rows if there is no order column. It belongs to a split by block."`
	TestFrom    string   `opt:"test_from" doc:"Test on the rows from this value of the order column onwards, such as 2020-01-01."`
	TestGroups  []string `opt:"test_groups" doc:"Test on these groups."`
	Labelled    amount   `opt:"labelled" doc:"How many training rows keep their label: a count or a fraction, drawn from each class in proportion. The others become unlabelled. The default is all."`
	Independent bool     `opt:"independent" doc:"States that the rows are independent, although their values suggest a series, groups or copies. The split then neither keeps copies together nor sets the leak mark on that evidence."`
}

// Check implements config.Checker.
func (s *Split) Check() error {
	var errs []error
	size, by := "", s.By
	isBacktest := s.TestFrom != "" || s.Test != "" && s.resolveStatedMethod() == "time"
	for _, o := range []struct {
		name   string
		amount amount
		sizes  bool
		needs  string
		given  bool
	}{
		{"train", s.Train, true, "", s.Train != ""},
		{"test", s.Test, true, "", s.Test != ""},
		{"folds", "", !isBacktest, "", s.K > 0},
		{"sliding", "", false, "time", s.Sliding > 0},
		{"test_from", "", true, "time", s.TestFrom != ""},
		{"test_groups", "", true, "group", s.TestGroups != nil},
		{"block", "", false, "block", s.Block > 0},
		{"gap", "", false, "block", s.Gap > 0},
		{"labelled", s.Labelled, false, "", s.Labelled != ""},
	} {
		if !o.given {
			continue
		}
		if o.amount != "" {
			if v, fraction, err := o.amount.parse(); err != nil {
				errs = append(errs, stage.Errorf(o.name, "%w", err))
			} else if fraction && v == 1 && o.sizes {
				errs = append(errs, stage.Errorf(o.name, "%s leaves no rows for the other partition", o.amount))
			}
		}
		if o.sizes && size != "" {
			errs = append(errs, stage.Errorf(o.name, "`%s` already determines the test rows; give only one of the two, or remove one with null", size))
		} else if o.sizes {
			size = o.name
		}
		if o.needs != "" && by != "" && by != o.needs {
			errs = append(errs, stage.Errorf(o.name, "this belongs to `by: %s`, but the split is by %s", o.needs, by))
		} else if o.needs != "" {
			by = o.needs
		}
	}
	if s.TestGroups != nil && len(s.TestGroups) == 0 {
		errs = append(errs, stage.Errorf("test_groups", "the list is empty; name at least one group"))
	}
	return errors.Join(errs...)
}

// resolveStatedMethod returns the method that the options name or imply, if they do.
func (s *Split) resolveStatedMethod() string {
	switch {
	case s.TestFrom != "" || s.Sliding > 0:
		return "time"
	case s.TestGroups != nil:
		return "group"
	case s.Block > 0 || s.Gap > 0:
		return "block"
	}
	return s.By
}

// Traits implements stage.TraitsProvider.
func (s *Split) Traits() stage.Traits {
	by := s.resolveStatedMethod()
	isRandom := s.Labelled != "" || by == "" || by == "random" || by == "group" && s.TestGroups == nil
	return stage.Traits{Deterministic: !isRandom}
}

// Folds implements stage.Splitter.
func (s *Split) Folds() int { return max(s.K, 1) }

// Outline implements stage.Outliner. It resolves everything that depends only on the columns.
func (s *Split) Outline(d *table.Dataset) (*table.Dataset, error) {
	if d.Partition.By != "" {
		return nil, stage.Errorf("", "these rows are already split; let this stage read from one before the first split")
	}
	out := d.Clone()
	out.Partition = table.Partition{By: s.resolveStatedMethod(), Block: s.Block, Independent: s.Independent, Sliding: s.Sliding}
	if out.Partition.By == "" && d.Forecast != nil {
		out.Partition.By = "time"
	} else if out.Partition.By == "" {
		var rows fold.Rows
		rows.Group, rows.Order = d.GroupAndOrder([]int{})
		out.Partition.By = rows.DefaultMethod()
	}
	const missingRole = "a split by %s needs %s column; name one with `%s:` in the load or columns stage"
	switch by, order := out.Partition.By, d.Column(d.Order); {
	case by == "group" && d.Column(d.Group) == nil:
		return nil, stage.Errorf("by", missingRole, by, "a group", "group")
	case by == "block" && order == nil && s.Block == 0:
		out.Partition.FileOrder = true
	case by == "block" || by == "time":
		if order == nil {
			return nil, stage.Errorf("by", missingRole, by, "an order", "order")
		}
		if order.Kind == table.Time {
			out.Partition.Block *= table.Day
			out.Partition.Sliding *= table.Day
		}
	}
	if d.Forecast != nil {
		return checkForecast(out)
	}
	return markRandomSplit(out), nil
}

// Split implements stage.Splitter.
func (s *Split) Split(env *stage.Env, d *table.Dataset, k int) (*table.Dataset, error) {
	out, err := s.Outline(d)
	if err != nil {
		return nil, err
	}
	var report *audit.Report
	if d.Forecast != nil {
		report = audit.RunOnForecast(d)
	} else if report, err = audit.RunCached(env.Context(), d); err != nil {
		return nil, err
	}
	// A random split of rows that have a group or order role is marked whatever the values show.
	if s.Independent || out.Partition.By == "random" && d.Group+d.Order != "" {
		report = &audit.Report{TargetCopies: report.TargetCopies}
	}
	p, err := newPartitioner(s, out, report)
	if err != nil {
		return nil, err
	}
	if err := p.selectTestRows(env, k); err != nil {
		return nil, err
	}
	if err := p.purgeGap(env); err != nil {
		return nil, err
	}
	if err := p.limitTrainingPeriod(env); err != nil {
		return nil, err
	}
	out.Partition.Embargo = p.resolveEmbargo()
	leaks := slices.Concat(p.purgeCopies(env), p.purgeOverlappingWindows(env), p.findRelatedRowLeaks(), p.findTargetCopyLeaks(), p.findReferenceLeaks())
	if err := p.hideLabels(env, k); err != nil {
		return nil, err
	}
	out = p.buildDataset(env).WithLeaks(leaks...)
	reportMetrics(env, out)
	return out, nil
}
