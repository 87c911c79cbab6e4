package scaffold

import (
	"fmt"
	"math"
	"slices"

	"assay/learn/fold"
	"assay/learn/vec"
	"assay/table"
)

const (
	// maxCrossValidatedRows is the most rows that are cross-validated. One test set of more is precise enough.
	maxCrossValidatedRows = 2000
	// maxTestRows bounds the time that predicting takes, and the size of the tables.
	maxTestRows = 20_000
)

// countFeatures returns the number of features once categories are encoded.
func (s *generator) countFeatures() int {
	n := 0
	for _, c := range s.features {
		n++
		if c.Kind == table.Text {
			n += c.distinctCount - 1
		}
	}
	return n
}

// splitPlan is how the rows are split.
type splitPlan struct {
	by, reason string
	// key is the column that it goes by, if any.
	key *column
	// folds is 0 for one test set.
	folds         int
	block         float64
	isIndependent bool
}

func (s *generator) planSplit() splitPlan {
	plan := splitPlan{by: "random", folds: 5, reason: "The values show no series and no groups. If the rows are related, name a group or an order."}
	switch {
	case s.order != nil && s.report.Order.IsTime && (s.group == nil || s.prefersTimeToGroup()):
		return splitPlan{by: "time", key: s.order, reason: "Tests on the latest rows, as a forecast would be."}
	case s.group != nil:
		plan = splitPlan{by: "group", key: s.group, folds: min(5, s.group.distinctCount), reason: "Tests on groups that the model has not seen."}
	case s.order != nil:
		plan = splitPlan{by: "block", key: s.order, folds: min(5, s.order.distinctCount), block: s.chooseBlockLength(), reason: "Neighbouring rows are alike, so whole blocks are held out."}
	case s.Group == None && s.report.Group != nil, s.Order == None && s.report.Series != nil:
		plan.isIndependent, plan.reason = true, "The values suggest related rows, but that role was ruled out."
	case s.report.Series != nil && s.report.Order == nil:
		plan = splitPlan{by: "block", folds: 5, reason: "Holds out blocks of the file, because " + s.report.DescribeSeries() + "."}
	case s.report.Series != nil: // The index is the only feature, so it has no role.
		plan = splitPlan{by: "block", folds: 5, reason: "Holds out blocks of the file, because its rows are a series."}
	}
	if s.rowCount > maxCrossValidatedRows {
		plan.folds = 0
	}
	return plan
}

// prefersTimeToGroup decides for data that have both. Groups that share their dates share their
// weather too, so only the future is unseen, unless the group explains more of the target.
func (s *generator) prefersTimeToGroup() bool {
	if s.Group != "" || s.Order != "" && s.Order != None {
		return s.Order != "" && 2*s.order.distinctCount <= s.rowCount
	}
	return 2*s.order.distinctCount <= s.rowCount && s.report.Group.TargetEffect <= s.report.Order.TargetEffect
}

// chooseBlockLength returns a round length that gives about 20 blocks. It returns 0, for contiguous
// ranges, if gaps in the order leave too few blocks or the dependence is too long for them.
func (s *generator) chooseBlockLength() float64 {
	const blockCount, minDependenceLengths = 20, 10
	if series := s.report.Series; series != nil && blockCount*minDependenceLengths*series.DependenceRows > s.rowCount {
		return 0
	}
	values := slices.DeleteFunc(slices.Clone(s.order.Values), math.IsNaN)
	rough := (slices.Max(values) - slices.Min(values)) / blockCount
	exponent := math.Floor(vec.Log10(rough))
	length := math.Pow10(int(exponent))
	for _, factor := range []float64{5, 2} {
		if factor*length <= rough {
			length *= factor
			break
		}
	}
	if s.order.hasInfinity || len(fold.Rows{N: len(values), Order: values}.Blocks(length)) < 10 {
		return 0
	}
	return length
}

// chooseGap returns the distance over which neighbouring rows are alike, up to a tenth of the rows.
func (s *generator) chooseGap() float64 {
	gapRows := min(s.report.Series.DependenceRows, s.rowCount/10)
	if s.order == nil {
		return float64(gapRows)
	}
	values := slices.DeleteFunc(slices.Clone(s.order.Values), math.IsNaN)
	slices.Sort(values)
	// The median span, since the order may have gaps of its own.
	spans := make([]float64, max(len(values)-gapRows, 1))
	for i := range spans {
		spans[i] = values[min(i+gapRows, len(values)-1)] - values[i]
	}
	slices.Sort(spans)
	return spans[len(spans)/2]
}

// writeSplit writes the split and the cleaning around it. At most limit rows keep
// their label, for the reason given.
func (s *generator) writeSplit(d splitPlan, limit int, reason string) {
	if d.key != nil && d.key.missingCount() > 0 {
		s.writeStage("complete", "A row that lacks it cannot be assigned to a partition.", "impute, method: drop, columns: [%s]", s.quoteText(d.key.Name))
	}
	s.writeStage("about", "Summary statistics of each column.", "describe")
	options := "split, by: " + d.by
	if d.block > 0 {
		options += fmt.Sprintf(", block: %.3g", d.block)
	}
	percent := min(25, max(1, 100*maxTestRows/s.rowCount))
	if d.folds > 0 {
		options += fmt.Sprintf(", folds: %d", d.folds)
	} else {
		options += fmt.Sprintf(", test: %d%%", percent)
	}
	if d.by == "block" && d.block == 0 && s.report.Series != nil {
		if gap := s.chooseGap(); gap > 0 {
			options += fmt.Sprintf(", gap: %.3g", gap)
		}
	}
	if d.isIndependent {
		options += ", independent: true"
	}
	s.writeLine("", "\n  # %s", d.reason)
	s.sampled = s.rowCount > limit
	if s.sampled {
		// A fraction, since a count may be more than uneven groups leave to train on.
		options += fmt.Sprintf(", labelled: %.2g%%", min(99, 100*float64(limit)/float64(s.rowCount)))
		s.writeLine("", "  # %s", reason)
		s.warnings = append(s.warnings, fmt.Sprintf("under --like %s only about %d of the %d rows keep their label; remove `labelled` from the split to learn from all", s.Like, limit, s.rowCount))
	}
	s.writeStage("split", "", "%s", options)
	if slices.ContainsFunc(s.features, func(c *column) bool { return slices.ContainsFunc(s.file.Column(c.Name).Values, math.IsNaN) }) {
		s.writeStage("fill", "Missing values get the training rows' median, or their most frequent text.", "impute")
		s.cleaningStages = append(s.cleaningStages, "fill")
	}
	if slices.ContainsFunc(s.features, func(c *column) bool { return c.Kind == table.Text }) {
		options := ""
		if s.rowCount < s.file.Len() { // Unlabelled rows may have more categories.
			options = s.formatLevelsOption()
		}
		s.writeStage("encode", "A column of 0 and 1 for each category.", "encode%s", options)
		s.cleaningStages = append(s.cleaningStages, "encode")
	}
}

func (s *generator) formatLevelsOption() string {
	maximum := 0
	for _, c := range s.features {
		maximum = max(maximum, len(c.Levels))
	}
	if maximum <= 2*maxLevels {
		return ""
	}
	return fmt.Sprintf(", max_levels: %d", maximum)
}

// writeScore writes the evaluation and the figures that every method gets.
func (s *generator) writeScore() {
	s.writeStage("score", "", "evaluate")
	s.writeLine("", "")
	if s.Task == table.Regression {
		s.writeStage("fit", "", "plot, kind: parity")
	} else if s.target.distinctCount <= maxClasses {
		s.writeStage("fit", "", "plot, kind: confusion")
	}
}

// writeExperiments adds a fit on every row where a split by time withholds the latest
// rows, which a model for new data should have. With folds, the saved model is refitted anyway.
func (s *generator) writeExperiments(d splitPlan) {
	if s.sampled || d.by != "time" {
		return
	}
	s.writeLine("", "\nexperiments:")
	s.writeLine("Learns from every row, for predict.", "  all-rows: {set: {split.skip: true}, final: [model]}")
	s.writeLine("Scores the same method on rows that it has not seen.", "  held-out: {}")
}
