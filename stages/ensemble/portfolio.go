package ensemble

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/learn"
	"assay/learn/kernel"
	"assay/learn/vec"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// candidate is one pipeline of auto's portfolio.
type candidate struct {
	name string
	// stages and learnerOptions are YAML, so that the leaderboard shows what a config can state.
	stages         []string
	learnerOptions string
	// sharesKernelSearch is set for kernel-ridge. Its gamma and l2 are chosen once, and not in each fold.
	sharesKernelSearch bool
	// learnsChange wraps it in persistence.
	learnsChange bool
}

// buildPortfolio returns the candidates for a table. The first takes any data.
func buildPortfolio(train *stage.Examples, effort int) []candidate {
	const (
		zscore = "{use: normalize, method: zscore}"
		power  = "{use: normalize, method: power}"
		// Beyond these sizes, whitening and length scales cost more than the rest together.
		maxWhitenedFeatures, maxScaledFeatures = 500, 200
		largeRowCount                          = 10_000
	)
	rowCount, isClassification := train.X.Rows, train.Task == table.Classification
	isLarge, isExact := rowCount > largeRowCount, rowCount <= kernel.MaxExactRows
	toNumbers, featureCount := planNumericStages(train)
	var portfolio []candidate
	addTrees := func(name, format string, args ...any) {
		portfolio = append(portfolio, candidate{name: name, learnerOptions: fmt.Sprintf(format, args...)})
	}
	addNumeric := func(isIncluded bool, name, options string, stages ...string) {
		if isIncluded && featureCount > 0 {
			portfolio = append(portfolio, candidate{name: name, stages: slices.Concat(toNumbers, stages), learnerOptions: options})
		}
	}
	addKernel := func(isIncluded bool, name, options string, stages ...string) {
		if !isExact {
			options += fmt.Sprint(", rank: ", 500*effort)
		}
		if isIncluded && featureCount > 0 {
			portfolio = append(portfolio, candidate{name: name, stages: slices.Concat(toNumbers, stages), learnerOptions: "use: kernel-ridge, kernel: " + options, sharesKernelSearch: true})
		}
	}

	splitFeatures := "0"
	if !isClassification {
		splitFeatures = "50%"
	}
	if train.Forecast != nil { // Much of a later value is noise, which small trees do not fit.
		addTrees("extra trees", "use: extra-trees, trees: %d, features: %s, min_split: %d", 20*effort, splitFeatures, 10+rowCount/500)
		addTrees("boosting", "use: gradient-boosting, rounds: %d, rate: %g, depth: %d, min_child_weight: 5, subsample: 0.7, features: 50%%, bins: 64",
			50*effort, 0.14/float64(effort), 3+min(rowCount/5000, 3))
	} else if isLarge {
		addTrees("extra trees", "use: extra-trees, trees: %d, features: %s, min_split: %d", 25*effort, splitFeatures, 2+rowCount/largeRowCount)
		addTrees("boosting", "use: gradient-boosting")
	} else {
		addTrees("extra trees", "use: extra-trees, trees: %d, features: %s", 75*effort, splitFeatures)
		addTrees("boosting", "use: gradient-boosting, rounds: %d, rate: %g, depth: %d, subsample: 0.7, features: 50%%, bins: 64",
			100*effort, 0.12/float64(effort), 3+min(rowCount/500, 3))
	}
	addNumeric(!isClassification, "ridge", "use: linear-regression")
	addNumeric(isClassification, "logistic", "use: logistic-regression, iterations: 100")
	addNumeric(isClassification && featureCount <= maxWhitenedFeatures, "discriminant", "use: lda")
	addKernel(!isLarge, "Matérn kernel, power", "matern32", power)
	addKernel(isLarge, "Matérn kernel", "matern32")
	if effort >= 2 {
		isWhitened := !isLarge && featureCount <= maxWhitenedFeatures
		addKernel(!isLarge, "Laplacian kernel", "laplacian")
		addKernel(isWhitened, "RBF kernel, partly whitened", "rbf, standardize: false", zscore, "{use: whiten, shrinkage: 0.01}")
		addKernel(isWhitened, "RBF kernel, whitened", "rbf, standardize: false", zscore, "{use: whiten, shrinkage: 0.00001}")
		isScaled := isExact && featureCount <= maxScaledFeatures
		process := fmt.Sprintf("use: gaussian-process, kernel: matern32, search_rows: %d, iterations: %d", 150*effort, 10*effort)
		addNumeric(isScaled && !isClassification, "Gaussian process, power", process, power)
		addNumeric(isScaled && isClassification, "Matérn kernel, learnt scales", fmt.Sprint("use: kernel-ridge, kernel: matern32, relevance_rows: ", 200*effort), power)
		isSkewed := hasSkewedTarget(train)
		addNumeric(isSkewed && isScaled, "Gaussian process, log target", "use: log-target, learner: {"+process+"}", power)
		addNumeric(isSkewed, "ridge, log target", "use: log-target, learner: linear-regression", power)
		if !isLarge {
			addTrees("boosting, all features", "use: gradient-boosting, rounds: %d, rate: %g, depth: 3, subsample: 0.8, bins: 128", 50*effort, 0.2/float64(effort))
		}
		addNumeric(!isExact || effort >= 3, "neural network", fmt.Sprintf("use: mlp, layers: [128, 64], epochs: %d, early_stopping: 8", min(max(2_000_000*effort/rowCount, 5), 300)))
	}
	if effort >= 3 {
		addTrees("random forest", "use: random-forest, trees: %d, features: %s, min_split: %d", 50*effort, splitFeatures, 2+rowCount/largeRowCount)
		addKernel(true, "RBF kernel", "rbf")
		addKernel(true, "Laplacian kernel, ranks", "laplacian", "{use: normalize, method: quantile}")
	}
	addNumeric(isClassification && !isLarge && train.UnlabelledX.Rows > 0, "label spreading", "use: label-spreading, guard: false")
	if train.Forecast != nil {
		return adaptToForecast(portfolio, train, effort)
	}
	return portfolio
}

// hasSkewedTarget reports whether the target is a positive quantity with a skewness above 1.
func hasSkewedTarget(train *stage.Examples) bool {
	if train.Task != table.Regression || train.Scale.Invert(slices.Min(train.Y)) <= 0 {
		return false
	}
	count, mean := float64(len(train.Y)), vec.Sum(train.Y)/float64(len(train.Y))
	var squares, cubes float64
	for _, y := range train.Y {
		square := float64((y - mean) * (y - mean))
		squares, cubes = squares+square, cubes+float64(square*(y-mean))
	}
	return cubes > squares*math.Sqrt(squares/count)
}

func quoteText(text string) *config.Node {
	return &config.Node{Kind: config.Scalar, Text: text, Quoted: true}
}

func formatJSON(n *config.Node) []byte {
	text, _ := n.MarshalJSON() // A Node always encodes.
	return text
}

// planNumericStages returns the stages that make every feature a finite number, and the
// number of features that they leave. Rare categories get no column, and a feature that
// is nearly always missing is dropped.
func planNumericStages(train *stage.Examples) (stages []string, featureCount int) {
	const minLevelFraction, minPresentFraction = 0.005, 0.1
	dropped, levels := &config.Node{Kind: config.List}, &config.Node{Kind: config.Mapping}
	for j, name := range train.Features {
		var levelCounts []int
		if train.Levels != nil {
			levelCounts = make([]int, len(train.Levels[j]))
		}
		presentCount := 0
		for i := range train.X.Rows {
			if v := train.X.Row(i)[j]; !math.IsNaN(v) {
				presentCount++
				if len(levelCounts) > 0 {
					levelCounts[int(v)]++
				}
			}
		}
		frequent := &config.Node{Kind: config.List}
		for level, count := range levelCounts {
			if count > 1 && float64(count) > minLevelFraction*float64(presentCount) {
				frequent.Items = append(frequent.Items, quoteText(train.Levels[j][level]))
			}
		}
		switch {
		case float64(presentCount) < minPresentFraction*float64(train.X.Rows), len(levelCounts) > 0 && len(frequent.Items) == 0:
			dropped.Items = append(dropped.Items, quoteText(name))
		case len(levelCounts) > 0:
			levels.Keys, levels.Items = append(levels.Keys, quoteText(name)), append(levels.Items, frequent)
			featureCount += len(frequent.Items)
		default:
			featureCount++
		}
	}
	if len(dropped.Items) > 0 {
		stages = append(stages, fmt.Sprintf("{use: columns, drop: %s}", formatJSON(dropped)))
	}
	if len(levels.Items) > 0 {
		stages = append(stages, fmt.Sprintf("{use: encode, unseen: ignore, levels: %s}", formatJSON(levels)))
	}
	return append(stages, "{use: impute, method: mean}"), featureCount
}

// formatOptions returns the candidate as a config states it.
func (c candidate) formatOptions() string {
	if c.learnsChange {
		c.learnsChange = false
		return "{use: persistence, learner: " + c.formatOptions() + "}"
	}
	if len(c.stages) == 0 {
		return "{" + c.learnerOptions + "}"
	}
	return fmt.Sprintf("{use: pipeline, stages: [%s], learner: {%s}}", strings.Join(c.stages, ", "), c.learnerOptions)
}

// fixKernelOptions chooses gamma and l2 in closed form on at most sampleSize rows, and states them.
func (c *candidate) fixKernelOptions(env *stage.Env, train *stage.Examples, sampleSize int) error {
	learner, err := decodeLearner(c.formatOptions())
	if err != nil {
		return err
	}
	var report stage.Report
	sample := train.WithoutUnlabelled().TakeRows(learn.SpacedIndices(train.X.Rows, sampleSize))
	if _, err := learner.Learn(stage.NewEnv(env.Context(), 0, &report), sample); err != nil {
		return err
	}
	for _, name := range []string{"gamma", "l2"} {
		value, _ := report.Metric(name)
		c.learnerOptions += fmt.Sprintf(", %s: %.4g", name, min(max(value, 1e-12), 1e12))
	}
	return nil
}

func decodeLearner(text string) (learner stage.Learner, err error) {
	err = stage.Parts().DecodeText(text, "a built-in learner", &learner)
	return learner, err
}
