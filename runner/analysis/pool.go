package analysis

import (
	"fmt"
	"math"
	"slices"

	"assay/learn/metric"
	"assay/learn/stats"
	"assay/runner/graph"
	"assay/runner/plan"
)

// stagePool is the predictions that one stage reported in the trials of a cell.
type stagePool struct {
	*metric.Pool
	first *metric.Evaluation
	// repeats holds the number of each of the Pool's repeats.
	repeats    []int
	trialCount int
	// testedCount counts the distinct test rows, and rowCount all rows that have a target.
	testedCount, rowCount int
	trainingFactor        float64
}

// pooledScore is what a Series keeps of a stagePool, which is much larger.
type pooledScore struct {
	metric *metric.Metric
	// prefix names the predictor, and is empty for the model.
	prefix    string
	units     *metric.Units
	jackknife stats.Jackknife
	// testedFraction is the fraction of the rows that some trial tested on.
	testedFraction float64
}

// newStagePool returns nil unless every trial that completed s reported an Evaluation.
func newStagePool(trials []*graph.Trial, s *plan.Stage) *stagePool {
	p := &stagePool{}
	var repeats [][]*metric.Evaluation
	splits, trainCount, labelledCount := map[uint64]bool{}, 0, 0
	for _, t := range trials {
		r := t.CompletedRecord(s)
		if r == nil {
			continue
		}
		e, test := r.Report.Evaluation, findTestRows(t, s)
		if e == nil || test == nil {
			return nil
		}
		if len(repeats) == 0 || p.repeats[len(repeats)-1] != t.Repeat {
			p.repeats, repeats = append(p.repeats, t.Repeat), append(repeats, nil)
		}
		repeats[len(repeats)-1] = append(repeats[len(repeats)-1], e)
		if !splits[test.Digest] {
			splits[test.Digest] = true
			p.testedCount, trainCount = p.testedCount+test.Test, trainCount+e.TrainCount
		}
		p.trialCount++
		p.rowCount, labelledCount = max(p.rowCount, test.Test+e.TrainCount), labelledCount+e.LabelledCount
	}
	if repeats == nil {
		return nil
	}
	// One repeat cannot show how much the choice of labelled rows matters, so only those count.
	if len(repeats) == 1 {
		trainCount = labelledCount
	}
	p.Pool, p.first, p.testedCount = metric.NewPool(repeats), repeats[0][0], min(p.testedCount, p.rowCount)
	p.trainingFactor = stats.ComputeTrainingFactor(p.testedCount, min(trainCount, p.rowCount), p.rowCount)
	return p
}

// attach makes s a pooled Series, if the pool determines its metric.
func (p *stagePool) attach(s *Series) {
	prefix, m := p.first.ParseName(s.Name)
	if len(s.Trials) != p.trialCount {
		return
	}
	if m == nil {
		p.attachSkill(s)
		return
	}
	if len(p.repeats) < p.trialCount {
		s.Values = make([]float64, len(p.repeats))
		for i := range s.Values {
			s.Values[i] = p.ScoreRepeat(i, prefix, m)
		}
	}
	s.pooled = p.newPooledScore(m, prefix, s.Values, p.ScoreWithoutEachUnit(prefix, m))
	if m.Classification && m.Higher { // The error that two more rows, one wrong and one correct, would add.
		s.pooled.jackknife.MinError = math.Sqrt2 / float64(p.testedCount)
	}
}

func (p *stagePool) newPooledScore(m *metric.Metric, prefix string, values, leaveOneOut []float64) *pooledScore {
	return &pooledScore{
		metric: m, prefix: prefix, units: new(p.Units), testedFraction: float64(p.testedCount) / float64(p.rowCount),
		jackknife: stats.Jackknife{
			Repeats: stats.EstimateMean(values, 0), LeaveOneOut: leaveOneOut, UnitSizes: p.UnitSizes,
			Serial: p.Units.Kind == metric.BlockUnits, TrainingFactor: p.trainingFactor,
		},
	}
}

// ClassScores is the result for each class, over the folds of one repeat.
type ClassScores struct {
	Stage   string
	Repeat  int
	Classes []string
	Scores  []metric.ClassScore
}

func (p *stagePool) scoreClasses(s *plan.Stage) []ClassScores {
	all := make([]ClassScores, len(p.repeats))
	for i, repeat := range p.repeats {
		all[i] = ClassScores{s.Name, repeat, p.Classes, p.ScoreClasses(i)}
	}
	return all
}

// addNotes explains the undefined scores among a stage's Series, and the classes that were not
// tested. Only the pool can tell, since another fold may have what one lacks.
func (p *stagePool) addNotes(notes *warningSet, c *Cell, stageName string, series []*Series) {
	trialCount := p.trialCount / len(p.repeats)
	for _, s := range series {
		if s.pooled == nil || !s.isModelScore() {
			continue
		}
		for repeat, value := range s.Values {
			if m := s.pooled.metric; math.IsNaN(value) && !p.Defined(repeat, m) {
				notes.add(stageName, fmt.Sprintf("%s is undefined, because among the test rows %s.", m.Name, m.Undefined), c.Label(), trialCount)
			}
		}
	}
	for _, scores := range c.ClassScores {
		if scores.Stage == stageName && slices.ContainsFunc(scores.Scores, func(s metric.ClassScore) bool { return s.Support == 0 }) {
			notes.add(stageName, "A class has no test row. balanced_accuracy and auc leave it out, and so does macro_f1 unless it is predicted.", c.Label(), trialCount)
		}
	}
}
