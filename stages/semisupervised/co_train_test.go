package semisupervised

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/par"
	"assay/learn"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/stages/internal/fixture"
	"assay/stages/learner"
	"assay/stages/tune"
	"assay/table"
)

var coTrainMethods = []string{"original", "edited", "enhanced"}

// drawMisleadingRows draws two overlapping classes. The unlabelled rows lie among class 0, and
// come with a second view that suggests class 1.
func drawMisleadingRows(rng *rand.Rand, role table.RowRole) ([]float64, float64) {
	y := float64(rng.IntN(2))
	if role == table.Unlabelled {
		return []float64{3*y + rng.NormFloat64(), 3*(1-y) + rng.NormFloat64()}, y
	}
	return []float64{3*y + rng.NormFloat64(), 3*y + rng.NormFloat64()}, y
}

// computeAccuracies returns the accuracy of a fit, and that of its labelled rows alone.
func computeAccuracies(d *table.Dataset, f stage.Fitted) (with, supervised float64) {
	y, _ := d.Classes(d.Where(table.Test), f.Prediction.Classes)
	for i := range y {
		if f.Prediction.Y[i] == y[i] {
			with++
		}
		if f.Prediction.Supervised.Y[i] == y[i] {
			supervised++
		}
	}
	return with / float64(len(y)), supervised / float64(len(y))
}

func TestCoTrainGuardRejectsHarmfulLabels(t *testing.T) {
	d := fixture.GenerateDataset(1, 200, 1500, 1000, drawMisleadingRows)
	for _, method := range coTrainMethods[:2] {
		const options = "{use: co-train, method: %s, learners: knn, views: halves, guard: %v}"
		fitted, _ := fixture.FitStage(t, fixture.DecodeOptions(t, options, method, false), d)
		if with, supervised := computeAccuracies(d, fitted); with > supervised-0.05 {
			t.Errorf("%s: these labels should do harm, but gave %v against %v", method, with, supervised)
		}
		fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, options, method, true), d)
		if p := fitted.Prediction; !slices.Equal(p.Confidence.Data, p.Supervised.Confidence.Data) {
			t.Errorf("%s: the model is not that of the labelled rows alone", method)
		}
		if fraction, _ := report.Metric("pool_labelled"); fraction != 0 || !strings.Contains(report.Notes[0], "added nothing") || !strings.Contains(report.Notes[0], "harm") {
			t.Errorf("%s: share %v, notes %q", method, fraction, report.Notes)
		}
	}
}

func TestCoTrainGuardKeepsHelpfulLabels(t *testing.T) {
	d := fixture.GenerateDataset(1, 200, 1500, 1000, fixture.DrawPatches)
	fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: co-train, learners: {use: knn, k: 3, weights: distance}, views: halves}"), d)
	with, supervised := computeAccuracies(d, fitted)
	if kept, _ := report.Metric("rounds_kept"); kept == 0 || with < supervised+0.05 {
		t.Errorf("kept %v rounds, and got %v against %v: %q", kept, with, supervised, report.Table("rounds").Records())
	}
}

// recordingLearner is a learner whose last feature is the row's ID. It records what its models
// are asked about, and fails if that is a labelled row that they may not be scored on.
type recordingLearner struct {
	stage.Learner
	t       *testing.T
	d       *table.Dataset
	mu      sync.Mutex
	heldOut map[int32]bool
	most    int // The most labelled rows in one fit.
}

type recordingModel struct {
	*recordingLearner
	model stage.Model
	train *stage.Examples
}

func (s *recordingLearner) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if len(train.Rows) != len(train.Y) || len(train.Group) != len(train.Y) {
		s.t.Errorf("%d rows come with %d IDs and %d groups", len(train.Y), len(train.Rows), len(train.Group))
	}
	labelled := slices.DeleteFunc(slices.Clone(train.Rows), func(r table.Row) bool { return s.d.Rows[r.ID-1].Role != table.Labelled })
	s.mu.Lock()
	s.most = max(s.most, len(labelled))
	s.mu.Unlock()
	model, err := s.Learner.Learn(env, train)
	return recordingModel{s, model, train}, err
}

func (m recordingModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range x.Rows {
		row := m.d.Rows[int(x.Row(i)[x.Cols-1]*1e6+0.5)-1]
		if row.Synthetic() {
			m.t.Errorf("synthetic row %d is scored", row.ID)
		}
		if row.Role != table.Labelled || slices.Contains(m.train.Rows, row) {
			continue
		}
		m.heldOut[row.ID] = true
		for k, other := range m.train.Rows {
			if slices.Contains(other.Parents[:], row.ID) || m.train.Group[k] == m.d.Column("well").Values[row.ID-1] {
				m.t.Errorf("row %d is held out, but its relative %d is trained on", row.ID, other.ID)
			}
		}
	}
	return m.model.Predict(ctx, x)
}

func TestCoTrainScoresOnlyMeasuredRowsThatItHasNotSeen(t *testing.T) {
	id := 0.0
	d := fixture.GenerateDataset(2, 150, 100, 10, func(rng *rand.Rand, role table.RowRole) ([]float64, float64) {
		x, y := drawMisleadingRows(rng, role)
		id++
		return append(x, id/1e6), y
	})
	wells := make([]int, d.Len())
	for i := range wells {
		wells[i] = i % 10
		if i >= 100 && i < 150 {
			d.Rows[i].Parents = [2]int32{int32(i - 99), int32(i - 46)}
		}
	}
	d.Columns, d.Group, d.Partition.By = append(d.Columns, table.Ints("well", wells)), "well", "group"
	for _, text := range []string{"method: original", "method: edited, rank: error", "method: enhanced", "method: enhanced, guard: false"} {
		options := fixture.DecodeOptions(t, "{use: co-train, learners: knn, rounds: 3, %s}", text).(*CoTrain)
		spy := &recordingLearner{Learner: options.Learners[0], t: t, d: d, heldOut: map[int32]bool{}}
		options.Learners[0] = spy
		ex, err := stage.NewExamples(d, options)
		if err == nil {
			_, err = options.Learn(stage.NewEnv(t.Context(), 1, nil), ex)
		}
		if err != nil || len(spy.heldOut) < 20 || spy.most != 150 {
			t.Errorf("%s: %d rows held out, and at most %d trained on (%v)", text, len(spy.heldOut), spy.most, err)
		}
	}
}

func TestCoTrainLogsEveryLabel(t *testing.T) {
	d := fixture.GenerateDataset(3, 60, 200, 10, drawMisleadingRows)
	for _, method := range coTrainMethods {
		fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: co-train, method: %s, learners: knn, views: halves, guard: false, threshold: 0.6}", method), d)
		log, kept := report.Table("labels"), map[string]bool{}
		var actual, expected []string
		for i := range log.Len() {
			first, last := log.Column("round").Values[i], log.Column("last_round").Values[i]
			for round := first; round == first || method == "enhanced" && round <= last; round++ {
				actual = append(actual, fmt.Sprint(log.Column("row").Values[i], round, log.Column("class").Values[i]))
			}
			if log.Column("kept").String(i) == "yes" {
				kept[log.Column("row").String(i)] = true
			}
		}
		for _, l := range fitted.Prediction.Pseudo {
			expected = append(expected, fmt.Sprint(l.Row, l.Round, l.Class))
			if d.Rows[l.Row-1].Role != table.Unlabelled {
				t.Errorf("%s labelled row %d", method, l.Row)
			}
		}
		slices.Sort(actual)
		slices.Sort(expected)
		if fraction, _ := report.Metric("pool_labelled"); !slices.Equal(actual, expected) || fraction == 0 || fraction != float64(len(kept))/200 {
			t.Errorf("%s: the log has %d labels of %d, and keeps %d rows for a share of %v", method, len(actual), len(expected), len(kept), fraction)
		}
	}
}

func TestCoTrainIsTheSameOnAnyNumberOfCoresAndOnceSaved(t *testing.T) {
	d := fixture.GenerateDataset(4, 60, 200, 50, fixture.DrawPatches)
	for _, method := range coTrainMethods {
		step := stage.Step{Options: fixture.DecodeOptions(t, "{use: co-train, method: %s, learners: [perceptron, knn], features: [[X1], [x0, x1]], guard: false}", method)}
		step.Options.(*CoTrain).Learners[0].(*learner.Perceptron).Epochs = 5
		var saved [2][]byte
		for i := range saved {
			fitted, err := step.Fit(stage.NewEnv(par.WithLimit(t.Context(), 1+3*i), 1, nil), stage.Data{Dataset: d}, nil)
			if err == nil {
				saved[i], err = stage.Marshal(fitted)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		var loaded stage.Fitted
		if err := stage.Unmarshal(saved[0], &loaded); err != nil || !bytes.Equal(saved[0], saved[1]) {
			t.Fatalf("%s: the fits differ (%v)", method, err)
		}
		x, _ := d.Matrix(d.Features, d.Where(table.Test))
		if p, err := loaded.Predictor.Predict(t.Context(), x); err != nil || !slices.Equal(p.Confidence.Data, loaded.Prediction.Confidence.Data) {
			t.Errorf("%s: the saved model differs (%v)", method, err)
		}
	}
}

func TestCoTrainUnderTuneSharesOneCost(t *testing.T) {
	options := fixture.DecodeOptions(t, `{use: tune, folds: 2, search: grid,
  learner: {use: co-train, method: edited, learners: [s3vm, s3vm], final: svc, views: halves, rounds: 1, guard: false},
  space: {c: {values: [0.25, 4], sets: [learners.0.c, learners.1.c, final.c]}}}`).(*tune.Tune)
	ex, err := stage.NewExamples(fixture.GenerateDataset(1, 20, 40, 5, drawMisleadingRows), options)
	if err != nil {
		t.Fatal(err)
	}
	member, _, err := options.Tune(stage.NewEnv(t.Context(), 1, nil), ex)
	if err != nil {
		t.Fatal(err)
	}
	c := member.(*CoTrain)
	if cost := c.Final.(*learner.SVC).C; cost == 1 || c.Learners[0].(*learner.S3VM).C != cost || c.Learners[1].(*learner.S3VM).C != cost {
		t.Errorf("the learners are %+v, %+v and %+v", c.Learners[0], c.Learners[1], c.Final)
	}
}

func TestCoTrainRefitsAsItLearns(t *testing.T) {
	const options = "{use: co-train, method: edited, learners: s3vm, final: svc, views: halves, guard: false, k: %d}"
	env, first := stage.NewEnv(t.Context(), 1, nil), fixture.DecodeOptions(t, options, 3).(*CoTrain)
	ex, err := stage.NewExamples(fixture.GenerateDataset(1, 20, 80, 5, drawMisleadingRows), first)
	if err != nil {
		t.Fatal(err)
	}
	newRefit, _ := first.Prepare(env, ex, ex.UnlabelledX)
	for _, k := range []int{3, 9, 3} {
		c := fixture.DecodeOptions(t, options, k).(*CoTrain)
		actual := learn.Prediction{Y: make([]float64, ex.UnlabelledX.Rows), Confidence: learn.NewMatrix(ex.UnlabelledX.Rows, 2)}
		model, err := c.Learn(env, ex)
		if err = errors.Join(err, newRefit()(env, c, actual)); err != nil {
			t.Fatal(err)
		}
		if expected, _ := model.Predict(t.Context(), ex.UnlabelledX); !slices.Equal(actual.Y, expected.Y) || !slices.Equal(actual.Confidence.Data, expected.Confidence.Data) {
			t.Errorf("k = %d: the refit differs", k)
		}
	}
}

func TestCoTrainSaysWhyItAddedNothing(t *testing.T) {
	for expected, d := range map[string]*table.Dataset{
		"there are no unlabelled rows": fixture.GenerateDataset(1, 20, 0, 5, drawMisleadingRows),
		"no labelled rows to hold out": fixture.GenerateDataset(1, 1, 20, 5, drawMisleadingRows),
	} {
		_, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: co-train, learners: knn}"), d)
		if notes := strings.Join(report.Notes, " "); !strings.Contains(notes, "added nothing") || !strings.Contains(notes, expected) {
			t.Errorf("expected %q in %q", expected, notes)
		}
	}
}

func TestCoTrainRejectsInvalidOptions(t *testing.T) {
	d := fixture.GenerateDataset(1, 20, 3000, 5, drawMisleadingRows)
	for text, expected := range map[string]string{
		"[knn, knn, knn]":                         "give two learners",
		"knn, features: [x0]":                     "two lists",
		"knn, features: [[x0], [x1]], views: all": "not both",
		"knn, features: [[x0], [x9]]":             `no column "x9"`,
		"knn, features: [[x0], [y]]":              `no column "y"`,
		"knn, views: dataset":                     "no views",
		"knn, rank: error, share: 1":              "the limit is 5000",
	} {
		options, err := stagetest.Decode[any]("{use: co-train, learners: " + text + "}")
		if err == nil {
			_, err = stage.Step{Options: options}.Fit(stage.NewEnv(t.Context(), 1, nil), stage.Data{Dataset: d}, nil)
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", text, err, expected)
		}
	}
}
