package scaffold

import (
	"fmt"
	"slices"

	"assay/table"
)

// method is a way to learn from a table.
type method struct {
	description string
	// task is the only one that it suits, if it does not suit both.
	task table.Task
	// usesViews is set if it divides the features between two learners.
	usesViews bool
	// isTuned is set if it divides the training rows again.
	isTuned bool
	// maxRows is the largest table that it is fit for, or 0.
	maxRows int
	write   func(*generator)
}

// methods holds each paper's method by its name, and the default one.
var methods = map[string]method{
	"":        {description: "and compares a few learners", write: (*generator).writeComparison},
	"gas":     {description: "by the gas paper's PCA-AHPSO-SVR", task: table.Regression, isTuned: true, write: (*generator).writeGas},
	"inrush":  {description: "by the inrush paper's perceptron", task: table.Classification, write: (*generator).writeInrush},
	"oil":     {description: "by the oil paper's QPSO-CS3VM", task: table.Classification, usesViews: true, isTuned: true, maxRows: 10_000, write: (*generator).writeOil},
	"drought": {description: "by the drought paper's enhanced co-training", task: table.Classification, usesViews: true, write: (*generator).writeDrought},
}

const (
	// maxClasses is the most for learners and figures that have a part for each class.
	maxClasses = 20
	// maxNeighborRows is the most rows on which nearest neighbours are compared.
	maxNeighborRows = 200_000
	speedComment    = "Only a sample keeps its labels, so that a first run is quick. Remove `labelled` to learn from all."
	paperComment    = "No target is missing, so labels are hidden, as in the paper. Remove `labelled` to learn from all."
)

func (s *generator) checkMethod(m method) error {
	switch {
	case m.task == table.Regression && s.Task != m.task:
		hint := "try --like inrush, oil or drought"
		if s.target.Kind == table.Number {
			hint = "if it is a quantity, say --task regression"
		}
		return table.Errorf("the %s paper's method predicts a quantity, but %q holds classes; %s", s.Like, s.target.Name, hint)
	case m.task == table.Classification && s.Task != m.task:
		return table.Errorf("the %s paper's method predicts classes, but %q holds a quantity; say --task classification if its values are classes, bin it in the file, or leave out --like", s.Like, s.target.Name)
	case m.maxRows > 0 && s.file.Len() > m.maxRows:
		return table.Errorf("the %s paper's method is too slow beyond %d rows, and the file has %d; try --like drought", s.Like, m.maxRows, s.file.Len())
	case m.isTuned && s.planSplit().by == "group" && s.group.distinctCount < 3:
		return table.Errorf("the %s paper's method is tuned on held-out groups, so it needs at least 3, but %q has %d; leave out --like",
			s.Like, s.group.Name, s.group.distinctCount)
	case m.usesViews && s.countFeatures() < 2:
		return table.Errorf("the %s paper's method chooses among the features, so it needs at least two", s.Like)
	case m.task == table.Classification && s.target.distinctCount > maxClasses:
		return table.Errorf("%q has %d classes, and the %s paper's method suits at most %d; leave out --like", s.target.Name, s.target.distinctCount, s.Like, maxClasses)
	}
	return nil
}

// computeRowLimit returns how many rows make up a number of cells, within bounds.
func (s *generator) computeRowLimit(cells, minimum, maximum int) int {
	return min(max(cells/s.countFeatures(), minimum), maximum)
}

// isTunable reports whether the training side can be divided again, for tuning and
// then for intervals.
func (d splitPlan) isTunable() bool { return d.key == nil || d.key.distinctCount >= 8 }

func (s *generator) writeComparison() {
	d, rows := s.planSplit(), s.rowCount
	s.writeSplit(d, rows, "")
	svm, forest, scale := "svc", "random-forest", "normalize, method: zscore"
	if s.Task == table.Regression {
		svm, scale = "svr", scale+", target: true"
		if rows > 10_000 { // A leaf for every row would make the model large and slow.
			forest += ", min_leaf: 5"
		}
		if s.countFeatures() > 20 {
			forest += fmt.Sprintf(", features: %d", min(s.countFeatures()/3, 100))
		}
	}
	s.writeStage("scale", "", "%s", scale)
	s.writeStage("model", "", "%s", forest)
	s.writeScore()
	s.writeStage("compare", "", "plot, kind: metric, x: learner")
	s.writeStage("features", "", "plot, kind: importance, where: {learner: forest}")

	s.writeLine("", "\nmatrix:")
	s.writeLine("", "  learner:")
	auto := "model: {use: auto}"
	for _, name := range append(s.cleaningStages, "scale") {
		auto += ", " + name + ".skip: true"
	}
	s.writeLine("An ensemble of many pipelines, which takes the data as they are.", "    auto: {%s}", auto)
	s.writeLine("", "    forest: {}")
	few := s.Task == table.Regression || s.target.distinctCount <= maxClasses
	if few && s.countFeatures() <= 1000 {
		s.writeLine("", "    boosting: {model: {use: gradient-boosting, depth: 4, rate: 0.1, rounds: 200}}")
	}
	switch {
	case few && rows <= 600 && s.countFeatures() <= 1000 && d.isTunable():
		s.writeLine("", "    svm: {model: {use: tune, learner: %s, search: grid, space: {c: {values: [1, 0.3, 3, 10, 30]}}}}", svm)
	case few && rows <= 5000:
		s.writeLine("", "    svm: {model: {use: %s}}", svm)
	}
	if rows <= maxNeighborRows {
		s.writeLine("", "    knn: {model: {use: knn}}")
	}
	s.writeLine("", "\noutputs:")
	s.writeLine("What predict uses. Choose another with --where learner=NAME.", "  default_model: {learner: auto}")
	s.writeExperiments(d)
}

// writeSearch writes a swarm of the paper's size, or a smaller one with at most the
// given number of candidates.
func (s *generator) writeSearch(use string, particles, iterations, candidates int) {
	comment := ""
	if candidates < particles*iterations {
		comment = fmt.Sprintf("Cut down for speed, from %d particles and %d iterations.", particles, iterations)
		particles = min(particles, max(4, candidates/10))
		iterations = max(3, candidates/particles)
	}
	s.writeLine(comment, "    search: {use: %s, particles: %d, iterations: %d}", use, particles, iterations)
}

func (s *generator) writeGas() {
	const limit = 500
	d, rows := s.planSplit(), min(s.rowCount, limit)
	s.writeSplit(d, limit, speedComment)
	s.writeStage("scale", "", "normalize, range: [-1, 1], target: true")
	s.writeStage("pca", "", "pca, variance: 0.90")
	s.writeLine("", "  model:\n    use: tune\n    learner: svr")
	s.writeSearch("ahpso", 40, 300, max(40, 12_000*30*30/rows/rows))
	scale, comment := "linear", ""
	if rows > 30 {
		scale, comment = "log", "The paper's ranges, on a log scale so that fewer candidates cover them."
	}
	s.writeLine(comment, "    space:")
	s.writeLine("", "      c:       {min: 2^-10, max: 2^10, scale: %s}", scale)
	s.writeLine("", "      gamma:   {min: 2^-10, max: 2^10, scale: %s}", scale)
	s.writeLine("", "      epsilon: {min: 1e-4, max: 1, scale: %s}", scale)
	s.writeScore()
	s.writeStage("variance", "", "plot, kind: variance")
	s.writeStage("search", "", "plot, kind: convergence")
	s.writeExperiments(d)
}

func (s *generator) writeInrush() {
	d := s.planSplit()
	s.writeSplit(d, s.computeRowLimit(50_000, 200, maxCrossValidatedRows), speedComment)
	s.writeStage("scale", "", "normalize")
	subsets := s.countFeatures() > 1 && s.countFeatures() <= 12 && s.rowCount<<s.countFeatures() <= 10_000 && d.isTunable()
	if subsets {
		s.writeStage("reduce", "Tries every subset of the features.", "attribute-reduce, method: exhaustive, learner: perceptron, starts: 10")
	}
	s.writeStage("model", "It converges only if planes separate the classes.", "perceptron, rate: 0.1, epochs: 2000")
	s.writeScore()
	s.writeStage("errors", "", "plot, kind: errors")
	if subsets {
		s.writeStage("subsets", "", "plot, kind: subsets")
	}
	s.writeExperiments(d)
}

// chooseLabelCount returns how many labels a semi-supervised method is given, and why no more:
// few if the table has no unlabelled rows of its own.
func (s *generator) chooseLabelCount(few, maximum int) (int, string) {
	if s.rowCount < s.file.Len() {
		return maximum, speedComment
	}
	return min(maximum, max(few, 15*s.target.distinctCount)), paperComment
}

func (s *generator) writeOil() {
	d := s.planSplit()
	limit, reason := s.chooseLabelCount(100, 500)
	s.writeSplit(d, limit, reason)
	s.writeStage("scale", "", "normalize")
	s.writeStage("views", "", "attribute-reduce, method: rough-set, radius: 0.15")
	s.writeLine("", "  model:\n    use: tune")
	s.writeLine("", "    learner: {use: co-train, method: edited, learners: [s3vm, s3vm], final: svc, rounds: 5, share: 8%%, k: 10}")
	s.writeSearch("qpso", 10, 10, 10_000/s.file.Len())
	s.writeLine("One C and one gamma for both views and the final SVM.", "    space:")
	s.writeLine("", "      c:     {min: 0.1, max: 100, scale: log, sets: [learners.0.c, learners.1.c, final.c]}")
	s.writeLine("", "      gamma: {min: 0.01, max: 100, scale: log, sets: [learners.0.gamma, learners.1.gamma, final.gamma]}")
	s.writeLine("", "    folds: 3")
	s.writeScore()
	s.writeStage("search", "", "plot, kind: convergence")
	s.writeExperiments(d)
}

func (s *generator) writeDrought() {
	d := s.planSplit()
	if s.isDaily() {
		s.writeStage("windows", "The last 30, 60 and 90 days of each row that has a target.",
			"window, days: [30, 60, 90], stats: [mean, max, min, median], at: %s, keep_raw: false", s.quoteText(s.target.Name))
	}
	limit, reason := s.chooseLabelCount(s.rowCount*3/10, maxCrossValidatedRows)
	s.writeSplit(d, limit, reason)
	s.writeStage("scale", "", "normalize")
	s.writeStage("select", "", "attribute-reduce, method: importance")
	s.writeStage("balance", "", "smote-tomek")
	s.writeStage("model", "", "co-train, method: enhanced, learners: [random-forest, knn]")
	s.writeScore()
	s.writeStage("classes", "", "plot, kind: classes")
	s.writeExperiments(d)
}

// isDaily reports whether the file has a row for each day and group, with full features,
// for long enough that 90-day windows leave most rows.
func (s *generator) isDaily() bool {
	if s.order == nil || s.order.Kind != table.Time || slices.ContainsFunc(s.features, func(c *column) bool { return c.missingCount() > 0 }) {
		return false
	}
	var group *column
	if s.group != nil {
		group = &column{Column: s.file.Column(s.group.Name)}
	}
	steps := (&column{Column: s.file.Column(s.order.Name)}).computeSteps(group)
	n := len(steps)
	return n >= 180*(s.file.Len()-n) && steps[0] == table.Day && steps[n-1-n/500] == table.Day
}
