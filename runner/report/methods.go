package report

import (
	"io"
	"maps"
	"slices"
	"strings"

	"assay/internal/grid"
	"assay/internal/message"
	"assay/internal/set"
	"assay/learn/metric"
	"assay/runner/analysis"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
	"assay/table"
)

var (
	nadeauBengio = stage.Publication{Citation: "Nadeau and Bengio, 2003",
		Reference: "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52, 239–281."}
	holm = stage.Publication{Citation: "Holm, 1979",
		Reference: "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, 65–70."}
	demsar = stage.Publication{Citation: "Demšar, 2006",
		Reference: "Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine Learning Research, 7, 1–30."}
)

// maxListItems is the most items that a sentence lists.
const maxListItems = 12

// methodsWriter turns a run into the sentences of a paper's methods section.
type methodsWriter struct {
	*analysis.Analysis
	language   message.Language
	references map[string]bool
}

// Methods writes a factual paragraph on each experiment, one on the statistics, and the references.
func (r *Report) Methods(w io.Writer) error {
	p := r.Analysis.Graph.Plan
	m := methodsWriter{r.Analysis, p.Language, map[string]bool{}}
	l := m.language
	var files []string
	for _, data := range r.Manifest.Data {
		files = set.Union(files, data.Name)
	}
	opening := []string{l.Translatef("The experiments were run with assay %s and the random seed %d.", r.Manifest.Build.Version, p.Seed)}
	opening = append(opening, l.Translate("Options that are not stated had their defaults or were tuned."))
	if p.Profile != "" {
		opening = append(opening, l.Translatef("This run used the profile %s.", p.Profile))
	}
	if files != nil {
		opening = append(opening, l.Translatef("The data were read from %s.", m.joinList(files)))
	}
	if r.Manifest.Synthetic {
		opening = append(opening, l.Translate("It ran on synthetic data, which say nothing about the real world."))
	}
	blocks := []string{"# " + l.Translate("Methods"), m.formatParagraph(opening)}
	for _, e := range p.Experiments {
		if e.Name != "" {
			blocks = append(blocks, "## "+grid.EscapeMarkdown(e.Name))
		}
		blocks = append(blocks, m.formatParagraph(m.describeExperiment(e)))
	}
	if sentences := m.describeStatistics(); sentences != nil {
		blocks = append(blocks, "## "+l.Translate("Statistics"), m.formatParagraph(sentences))
	}
	if len(m.references) > 0 {
		blocks = append(blocks, "## "+l.Translate("References"), "- "+strings.Join(slices.Sorted(maps.Keys(m.references)), "\n- "))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (m methodsWriter) formatParagraph(sentences []string) string {
	return grid.EscapeMarkdown(m.language.JoinSentences(sentences...))
}

// cite adds a publication to the references, and returns its short form.
func (m methodsWriter) cite(p stage.Publication) string {
	m.references[p.Reference] = true
	return p.Citation
}

// joinList returns "a, b and c", and counts the items past maxListItems.
func (m methodsWriter) joinList(items []string) string {
	if extra := len(items) - maxListItems; extra > 1 {
		items = append(slices.Clip(items[:maxListItems]), m.language.Translatef("%d more", extra))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return m.language.Translatef("%s and %s", strings.Join(items[:last], m.language.Translate(", ")), items[last])
}

func (m methodsWriter) describeExperiment(e *plan.Experiment) (sentences []string) {
	p, l := m.Graph.Plan, m.language
	cells := slices.DeleteFunc(slices.Clone(e.Cells), p.Ablated)
	var data, splits, leaks []string
	for _, c := range cells {
		if design := m.FindDesign(c); design != nil && len(data)+len(splits) < 2*maxListItems {
			data, splits = set.Union(data, m.describeData(design)), set.Union(splits, m.describeSplit(c, design))
		}
		leaks = set.Union(leaks, m.Cells[c.Index].Leaks...)
	}
	sentences = data
	if steps := m.describeStages(cells, func(s *plan.Stage) bool { return s.Split == nil && isPreprocessing(s) }); steps != "" {
		sentences = append(sentences, l.Translatef("The table was prepared with %s.", steps))
	}
	sentences = append(sentences, splits...)
	if steps := m.describeStages(cells, func(s *plan.Stage) bool { return s.Split != nil && isPreprocessing(s) }); steps != "" {
		sentences = append(sentences, l.Translatef("After the split, preprocessing consisted of %s.", steps))
	}
	if learners := m.describeStages(cells, func(s *plan.Stage) bool { return s.Kind == stage.KindLearner }); learners != "" {
		sentences = append(sentences, l.Translatef("Models were fitted with %s.", learners))
	}
	if steps := m.describeStages(cells, func(s *plan.Stage) bool { return s.Kind == stage.KindPostprocessor }); steps != "" {
		sentences = append(sentences, l.Translatef("Their predictions were adjusted by %s.", steps))
	}
	for _, axis := range e.Axes {
		if values := analysis.ListAxisValues(e.Cells, axis); len(values) > 1 {
			sentences = append(sentences, l.Translatef("The values of %s compared were %s.", p.Axes[axis], m.joinList(values)))
		}
	}
	if leaks != nil {
		sentences = append(sentences, l.Translatef("Results marked LEAK do not estimate performance on new data: %s.", analysis.JoinLeaks(leaks)))
	} else if splits != nil {
		sentences = append(sentences, l.Translate("Every fitted step used the training rows only."))
	}
	return append(sentences, m.describeScores(cells)...)
}

func isPreprocessing(s *plan.Stage) bool {
	_, isStructural := s.Options.(stage.Structural)
	_, isDescribed := stage.LookupMethod(s.Use)
	return (s.Kind == stage.KindTransform || s.Kind == stage.KindFitter || s.Kind == stage.KindResampler) && (isDescribed || !isStructural)
}

func (m methodsWriter) describeData(d *graph.Design) string {
	l, task := m.language, m.language.Translate("regression")
	if d.Roles.Task == table.Classification {
		task = l.Translate("classification")
	}
	return l.Translatef("On %s, %s was predicted (%s) from %s: %s.", l.TranslateCount(d.RowCount, "row"), d.Roles.Target, task,
		l.TranslateCount(len(d.Roles.Features), "feature"), m.joinList(d.Roles.Features))
}

func (m methodsWriter) describeSplit(c *plan.Cell, d *graph.Design) string {
	l, order := m.language, d.Roles.Order
	if d.Partition.FileOrder {
		order = l.Translate("the file's order")
	}
	manner := map[string]string{
		"random":   l.Translate("at random"),
		"position": l.Translate("by their position in the file"),
		"group":    l.Translatef("by whole groups of %s", d.Roles.Group),
		"block":    l.Translatef("in contiguous blocks of %s", order),
		"time":     l.Translatef("along %s, with every test row after the training rows", order),
	}[d.Partition.By]
	if manner == "" {
		manner = l.Translate("by a custom rule")
	}
	sentence := l.Translatef("Rows were divided %s, for %d-fold cross-validation.", manner, c.Folds)
	if c.Folds == 1 {
		sentence = l.Translatef("Rows were divided %s, into %d training rows and %d test rows.", manner, d.TrainCount, d.TestCount)
	}
	if f := d.Roles.Forecast; f != nil && d.Partition.By == "time" { // The counts of rows differ by horizon.
		sentence = l.JoinSentences(
			l.Translatef("Later values of %s were forecast in a backtest along %s with %s.", f.Observed, order, l.TranslateCount(c.Folds, "test period")),
			l.Translate("Each model was trained on earlier rows only, without those whose targets fell in its test period."),
			l.Translate("Forecasts were compared with persistence and with a seasonal climatology of the training rows."))
	}
	if c.Repeats > 1 {
		return l.JoinSentences(sentence, l.Translatef("The procedure was repeated %d times, with new seeds.", c.Repeats))
	}
	return sentence
}

func (m methodsWriter) describeScores(cells []*plan.Cell) []string {
	var labels []string
	l, isCrossValidated := m.language, false
	for _, c := range cells {
		for _, s := range m.Cells[c.Index].Series {
			if definition := s.Definition(); definition != nil {
				labels, isCrossValidated = set.Union(labels, l.Translate(definition.Label)), isCrossValidated || c.Folds > 1
			}
		}
	}
	if labels == nil {
		return nil
	}
	sentences := []string{l.Translatef("Test rows were scored by %s, beside a baseline that predicts the training rows' mean or majority class.", m.joinList(labels))}
	if isCrossValidated {
		sentences = append(sentences, l.Translate("Scores are pooled over the folds of a repeat."))
	}
	return sentences
}

var unitNames = map[metric.UnitKind]string{
	metric.RowUnits:   message.Mark("rows"),
	metric.GroupUnits: message.Mark("whole groups"),
	metric.BlockUnits: message.Mark("blocks longer than the dependence between neighbours"),
}

func (m methodsWriter) describeStatistics() (sentences []string) {
	var units []string
	l := m.language
	for _, c := range m.Cells {
		for _, s := range c.Series {
			if s.Basis.Units != "" && s.Estimate.Defined() {
				units = set.Union(units, l.Translate(unitNames[s.Basis.Units]))
			}
		}
	}
	if units != nil {
		sentences = append(sentences, l.Translatef(
			"The 95%% intervals are Student's, with a variance that sums a jackknife over the test data's independent units (%s), an allowance for the draw of training rows adapted from Nadeau and Bengio (2003), and the variance between any repeats.",
			m.joinList(units)))
		m.cite(nadeauBengio)
	}
	claims := m.Graph.Plan.Claims
	if len(m.Comparisons)+len(m.Ablations)+len(m.LeakEffects) > 0 || slices.ContainsFunc(claims, func(c plan.Claim) bool { return c.Beats != nil }) {
		sentences = append(sentences, l.Translatef(
			"Differences were tested two-sided at the 5%% level, paired where the test rows were the same, and adjusted for multiple comparisons by Holm's method (%s).", m.cite(holm)))
	}
	if slices.ContainsFunc(claims, func(c plan.Claim) bool { return c.IsOverSeeds() }) {
		sentences = append(sentences, l.Translate("Claims over seeds were tested by t-tests over the repeats, so they hold for the given test rows only."))
	}
	if len(m.Rankings) > 0 {
		sentences = append(sentences, l.Translatef(
			"Across data sets, methods were ranked and compared by Friedman's test and by Wilcoxon signed-rank tests with Holm's adjustment (%s).", m.cite(demsar)))
	}
	return sentences
}
