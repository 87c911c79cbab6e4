package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
)

// Seconds is the metric that a claim about run time names.
const Seconds = "seconds"

// Claim is a statement about a metric.
type Claim struct {
	Says    string             `opt:"says" required:"yes" doc:"The claim, in words."`
	Metric  string             `opt:"metric" required:"yes" doc:"A metric that a stage reports, or seconds."`
	Stage   string             `opt:"stage" doc:"The stage that reports it, if several do."`
	Stat    string             `opt:"stat" default:"mean" oneof:"mean sd min max" doc:"The statistic over a cell's repeats."`
	Over    string             `opt:"over" default:"data" oneof:"data seeds" doc:"What the claim must hold over: new data and seeds, or only the seeds, on these very test rows."`
	Where   config.Map[string] `opt:"where" doc:"Values of matrix axes. The claim is judged once for each value of the other axes."`
	Equals  *float64           `opt:"equals" doc:"The claimed value."`
	Within  *float64           `opt:"within" min:"0" doc:"How far from equals the value may lie."`
	Between []float64          `opt:"between" doc:"The claimed range, as [low, high]."`
	Beats   config.Map[string] `opt:"beats" doc:"The rival: the values of axes, the stage or the metric in which it differs. With equals or between, those are about the lead."`
}

// Check implements config.Checker.
func (c *Claim) Check() error {
	switch {
	case c.Equals == nil && c.Between == nil && c.Beats == nil:
		return errors.New("a claim requires equals with within, between, or beats")
	case c.Equals != nil && c.Between != nil:
		return errors.New("a claim says equals or between, not both")
	case (c.Equals == nil) != (c.Within == nil):
		return errors.New("equals and within go together, as in {equals: 0.97, within: 0.005}")
	case c.Between != nil && (len(c.Between) != 2 || c.Between[0] > c.Between[1]):
		return stage.Errorf("between", "expected [low, high], got %v", c.Between)
	}
	return nil
}

// IsOverSeeds reports whether the claim is about runs on the given test rows, and not about
// new data. One about run time always is.
func (c *Claim) IsOverSeeds() bool { return c.Over == "seeds" || c.Metric == Seconds }

// Range returns the values that the claim allows, if it states any.
func (c *Claim) Range() (low, high float64, ok bool) {
	switch {
	case c.Equals != nil:
		return *c.Equals - *c.Within, *c.Equals + *c.Within, true
	case c.Between != nil:
		return c.Between[0], c.Between[1], true
	}
	return 0, 0, false
}

// Measure is a metric of one cell. Stage is empty for the seconds of whole trials.
type Measure struct {
	Cell  *Cell
	Stage string
	stage.Metric
}

// Question is a claim as it applies to one cell.
type Question struct {
	*Claim
	Subject Measure
	// Rival is set if the claim says beats.
	Rival *Measure
}

// resolveClaims checks the claims, and finds the cells that each is about.
func (b *builder) resolveClaims() {
	p := b.plan
	known, written, kept := b.listAxisValues(), p.Config.Get("claims"), &config.Node{Kind: config.List}
	for i := range p.Claims {
		claim, before := &p.Claims[i], len(p.Questions)
		err := errors.Join(checkValues(known, "where", claim.Where), checkValues(known, "beats", claim.Beats))
		if err == nil {
			err = b.resolveClaim(claim)
		}
		at := written
		if at.Kind == config.List {
			at = at.Items[i]
		}
		if len(p.Questions) > before {
			kept.Items = append(kept.Items, at)
		} else if err == nil && !b.changed {
			err = errors.New("no cell fits where, or none has a rival that fits beats")
		}
		b.addError(at.Locate("claims."+strconv.Itoa(i), err))
	}
	// The stored config must run as it is, so it loses the claims that have no cell.
	if len(kept.Items) < len(p.Claims) {
		p.Config = p.Config.With("claims", kept)
	}
}

// listAxisValues lists each axis's values. Those that a profile or --set took away are
// among them: a claim about one is not an error, but has no cell.
func (b *builder) listAxisValues() map[string][]string {
	known, lenient := map[string][]string{}, &builder{}
	for _, e := range b.plan.Experiments {
		if e.Targets != nil {
			known[TargetAxis] = append(known[TargetAxis], e.Targets...)
		}
		if e.Horizons != nil {
			known[HorizonAxis] = append(known[HorizonAxis], e.Horizons...)
		}
	}
	for _, root := range []*config.Node{b.original, b.plan.Config} {
		matrices := []*config.Node{root.Get("matrix")}
		for _, name := range root.Get("experiments").Names() {
			known[ExperimentAxis] = append(known[ExperimentAxis], name)
			matrices = append(matrices, root.Get("experiments").Get(name).Get("matrix"))
		}
		for _, matrix := range matrices {
			for _, a := range lenient.parseAxes(matrix) {
				for _, l := range a.levels {
					known[a.key.Text] = append(known[a.key.Text], l.name)
				}
			}
		}
	}
	return known
}

func checkValues(known map[string][]string, path string, values config.Map[string]) error {
	var errs []error
	for _, v := range values {
		choices, ok := known[v.Key]
		switch {
		case path == "beats" && (v.Key == "stage" || v.Key == "metric"):
		case !ok:
			var axes []string
			for name := range known {
				axes = append(axes, name)
			}
			slices.Sort(axes)
			errs = append(errs, stage.Errorf(path+"."+v.Key, "the matrix has no such axis%s", suggest.Hint(v.Key, axes)))
		case !slices.ContainsFunc(choices, func(choice string) bool { return SameValue(choice, v.Value) }):
			slices.Sort(choices)
			errs = append(errs, stage.Errorf(path+"."+v.Key, "the axis has no value %q%s", v.Value, suggest.Hint(v.Value, slices.Compact(choices))))
		}
	}
	return errors.Join(errs...)
}

// SameValue reports whether two texts name one value of an axis, as 0.1 and 0.10 do.
func SameValue(a, b string) bool {
	if a == b {
		return true
	}
	x, errA := config.ParseNumber(a)
	y, errB := config.ParseNumber(b)
	return errA == nil && errB == nil && x == y
}

func (b *builder) resolveClaim(claim *Claim) error {
	p := b.plan
	var unmeasured error
	before, rivals := len(p.Questions), p.normalizeValues(claim.Beats)
	for _, c := range p.Cells {
		if !p.matchesValues(c, claim.Where) {
			continue
		}
		subject, err := findMeasure(c, claim.Stage, claim.Metric)
		if err != nil { // Perhaps only some cells have the stage.
			unmeasured = err
			continue
		}
		q := Question{Claim: claim, Subject: subject}
		if claim.Beats != nil {
			if subject.Better == stage.Neutral && claim.Stat != "sd" {
				return stage.Errorf("beats", "%s is neither better high nor better low", claim.Metric)
			}
			if q.Rival, err = p.findRival(claim, rivals, subject); err != nil {
				return err
			} else if q.Rival == nil {
				continue
			}
		}
		p.Questions = append(p.Questions, q)
	}
	// The command line may have taken away the only cells that report the metric.
	if len(p.Questions) == before && (!b.changed || !slices.Contains(listMetricNames(), claim.Metric)) {
		return unmeasured
	}
	return nil
}

// matchesValues reports whether a cell has the given values. Claims are about the pipeline as
// it is written, so an ablated cell has none.
func (p *Plan) matchesValues(c *Cell, values config.Map[string]) bool {
	if p.Ablated(c) {
		return false
	}
	for _, v := range values {
		if at := slices.Index(p.Axes, v.Key); at < 0 || !SameValue(c.Values[at], v.Value) {
			return false
		}
	}
	return true
}

// normalizeValues returns each of the values as its axis spells it, if a cell has it.
func (p *Plan) normalizeValues(values config.Map[string]) map[string]string {
	normalized := map[string]string{}
	for _, v := range values {
		at := slices.Index(p.Axes, v.Key)
		if i := slices.IndexFunc(p.Cells, func(c *Cell) bool { return at >= 0 && SameValue(c.Values[at], v.Value) }); i >= 0 {
			normalized[v.Key] = p.Cells[i].Values[at]
		}
	}
	return normalized
}

// findRival returns nil if the run has no such cell, or if it is the subject itself.
func (p *Plan) findRival(claim *Claim, normalized map[string]string, subject Measure) (*Measure, error) {
	values, stageName, metric := slices.Clone(subject.Cell.Values), claim.Stage, claim.Metric
	for _, v := range claim.Beats {
		switch value, ok := normalized[v.Key]; {
		case v.Key == "stage":
			stageName = v.Value
		case v.Key == "metric":
			metric = v.Value
		case !ok:
			return nil, nil
		default:
			values[slices.Index(p.Axes, v.Key)] = value
		}
	}
	c := p.byValues[cellKey(values)]
	if c == nil {
		return nil, nil
	}
	m, err := findMeasure(c, stageName, metric)
	if err != nil || m == subject {
		return nil, err
	}
	return &m, nil
}

// findMeasure finds the one stage of a cell that reports a metric.
func findMeasure(c *Cell, stageName, metric string) (Measure, error) {
	var stages, reporters []string
	metrics := []string{Seconds}
	m := Measure{Cell: c, Stage: stageName, Metric: stage.Metric{Name: Seconds, Better: stage.Lower}}
	for _, s := range c.Stages {
		stages = append(stages, s.Name)
		if stageName != "" && s.Name != stageName {
			continue
		}
		for _, declared := range s.Metrics {
			metrics = append(metrics, declared.Name)
			if declared.Name == metric && !slices.Contains(reporters, s.Name) {
				m.Stage, m.Metric, reporters = s.Name, declared, append(reporters, s.Name)
			}
		}
	}
	switch {
	case stageName != "" && !slices.Contains(stages, stageName):
		return m, stage.Errorf("stage", "there is no stage %q%s", stageName, suggest.Hint(stageName, stages))
	case len(reporters) > 1:
		return m, fmt.Errorf("%s is reported by %s; choose one with `stage`", metric, strings.Join(reporters, " and "))
	case len(reporters) == 0 && metric != Seconds:
		return m, stage.Errorf("metric", "no stage reports %q%s", metric, suggest.Hint(metric, metrics))
	}
	return m, nil
}
