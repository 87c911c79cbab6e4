// Package regress watches metrics from run to run: it compares runs, pins baselines,
// draws a metric's history and prunes what is no longer needed.
package regress

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"assay/learn/stats"
	"assay/runner/fingerprint"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// defaultTolerance passes the last digits that another platform may change, and
// little more: the same inputs give the same metrics, so a change has a cause. On other
// test rows or seeds, allowForNoise widens it.
var defaultTolerance = plan.Tolerance{Amount: 0.01, Relative: true}

// Tolerances holds the tolerance of each metric, or of plan.AnyMetric.
type Tolerances map[string]plan.Tolerance

// ParseTolerances reads flags such as 0.01 or rmse=5%.
func ParseTolerances(flags []string) (Tolerances, error) {
	all := Tolerances{}
	for _, flag := range flags {
		metric, text, named := strings.Cut(flag, "=")
		if !named {
			metric, text = plan.AnyMetric, flag
		}
		var err error
		if all[metric], err = plan.ParseTolerance(metric, text); err != nil {
			return nil, fmt.Errorf("--tolerance: %w", err)
		}
	}
	return all, nil
}

// find returns a metric's tolerance from the flags or else from the run's config, if either states one.
// Run time has one only if it is named.
func (t Tolerances) find(metric string, m *result.Manifest) (tolerance plan.Tolerance, stated bool) {
	names := []string{metric, plan.AnyMetric}
	if metric == plan.Seconds {
		names = names[:1]
	}
	for _, name := range names {
		if tolerance, ok := t[name]; ok {
			return tolerance, true
		}
	}
	for _, name := range names {
		if tolerance, err := plan.ParseTolerance(plan.AnyMetric, m.Tolerance[name]); err == nil {
			return tolerance, true
		}
	}
	return defaultTolerance, false
}

// Status is what became of a metric.
type Status string

// The statuses.
const (
	Same      Status = "same"
	Tolerated Status = "within tolerance"
	// These two apply where the test rows or the seeds differ, and no tolerance is stated.
	WithinNoise Status = "within noise"
	Unmeasured  Status = "noise unknown"
	Better      Status = "better"
	Changed     Status = "changed" // It is neither better high nor better low.
	Added       Status = "new"
	Worse       Status = "WORSE"
	Missing     Status = "MISSING"
	Undefined   Status = "UNDEFINED"
	// A number that looks as good as before must not pass if it no longer means the same.
	Leaking   Status = "NOW LEAKS"
	Synthetic Status = "NOW SYNTHETIC"
)

// Regressed reports whether the status fails a comparison.
func (s Status) Regressed() bool {
	return slices.Contains([]Status{Worse, Missing, Undefined, Leaking, Synthetic}, s)
}

// Row is one metric of one cell, in two runs.
type Row struct {
	Cell      string        `json:"cell,omitempty"`
	Stage     string        `json:"stage,omitempty"`
	Metric    string        `json:"metric"`
	Old       result.Number `json:"old"`
	New       result.Number `json:"new"`
	Tolerance result.Number `json:"tolerance"`
	Status    Status        `json:"status"`
	Leak      bool          `json:"leak,omitempty"`
}

// Comparison is how a run differs from an earlier one.
type Comparison struct {
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
	// Changes says, in sentences, what differs of the data, config, program and platform.
	Changes     []string `json:"changes"`
	ConfigDiff  string   `json:"config_diff,omitempty"`
	Regressions int      `json:"regressions"`
	Rows        []Row    `json:"metrics"`
}

// observation is a metric of a cell in a run.
type observation struct {
	result.Metric
	run  *result.Manifest
	cell *result.Cell
	// cellKey identifies the cell across runs, and label names it.
	cellKey, label, experiment string
}

func (o *observation) key() string { return o.cellKey + "\x00" + o.Stage + "\x00" + o.Name }

// meanAs returns the mean as a manifest of the given format defines it, if o's own is no earlier.
func (o *observation) meanAs(format int) float64 {
	if format == 1 && o.TrialMean != nil {
		return float64(*o.TrialMean)
	}
	return float64(o.Mean)
}

// listObservations lists a run's metrics, with each cell's run time as one more. Keys stay
// the same when axes are reordered, or an ablation is added.
func listObservations(m *result.Manifest) (keys []string, byKey map[string]*observation) {
	byKey = map[string]*observation{}
	for index, c := range m.Cells {
		var pairs, values []string
		o := observation{run: m, cell: &m.Cells[index]}
		for i, axis := range m.Axes {
			if v := c.Values[i]; v != "" && (axis != plan.AblationAxis || v != plan.Full) {
				pairs, values = append(pairs, fmt.Sprintf("%q=%q", axis, v)), append(values, v)
			}
			if axis == plan.ExperimentAxis {
				o.experiment = c.Values[i]
			}
		}
		slices.Sort(pairs)
		o.cellKey, o.label = strings.Join(pairs, " "), plan.Label(values)
		seconds := result.Metric{Name: plan.Seconds, Better: string(stage.Lower), Mean: result.Number(c.Seconds)}
		for _, o.Metric = range append(slices.Clip(c.Metrics), seconds) {
			keys, byKey[o.key()] = append(keys, o.key()), new(o)
		}
	}
	return keys, byKey
}

// matchObservations pairs the metrics of two runs. One side is nil for a metric that only the
// other run has. A metric that moved to a stage of another name is still the same metric.
func matchObservations(older, newer *result.Manifest) (pairs [][2]*observation) {
	oldKeys, before := listObservations(older)
	newKeys, after := listObservations(newer)
	unmatched, matched := map[[2]string][]*observation{}, map[*observation]bool{}
	for _, key := range newKeys {
		if o := after[key]; before[key] == nil {
			unmatched[[2]string{o.cellKey, o.Name}] = append(unmatched[[2]string{o.cellKey, o.Name}], o)
		}
	}
	for _, key := range oldKeys {
		a, b := before[key], after[key]
		if name := [2]string{a.cellKey, a.Name}; b == nil && len(unmatched[name]) > 0 {
			b, unmatched[name] = unmatched[name][0], unmatched[name][1:]
		}
		pairs, matched[b] = append(pairs, [2]*observation{a, b}), true
	}
	for _, key := range newKeys {
		if !matched[after[key]] {
			pairs = append(pairs, [2]*observation{nil, after[key]})
		}
	}
	return pairs
}

// Compare sets the means of a run against those of an older one.
func Compare(older, newer *result.Manifest, tolerances Tolerances) *Comparison {
	c := &Comparison{Name: strings.TrimSpace(newer.Name + " " + newer.Profile), Old: older.Version, New: newer.Version}
	c.describeChanges(older, newer)
	pairs, format, nan := matchObservations(older, newer), min(older.Format, newer.Format), result.Number(math.NaN())
	c.Rows = make([]Row, 0, len(pairs)) // noisyRows points into it.
	var noisyRows []*Row
	var changes []stats.Estimate
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		either := cmp.Or(b, a)
		tolerance, stated := tolerances.find(either.Name, newer)
		if either.Name == plan.Seconds && !stated {
			continue
		}
		c.Rows = append(c.Rows, Row{Cell: either.label, Stage: either.Stage, Metric: either.Name, Old: nan, New: nan, Tolerance: nan, Leak: either.Leak})
		row := &c.Rows[len(c.Rows)-1]
		switch {
		case a == nil:
			row.New, row.Status = result.Number(b.meanAs(format)), Added
		case b == nil:
			row.Old, row.Status = result.Number(a.meanAs(format)), Missing
		default:
			oldValue, newValue := a.meanAs(format), b.meanAs(format)
			row.Old, row.New, row.Tolerance = result.Number(oldValue), result.Number(newValue), result.Number(tolerance.Absolute(oldValue))
			row.Status = classifyChange(a, b, row)
			if !stated && b.Better != "" && isResampled(a, b) {
				noisyRows, changes = append(noisyRows, row), append(changes, estimateChange(a, b, oldValue, newValue))
			}
		}
	}
	allowForNoise(noisyRows, changes)
	for _, row := range c.Rows {
		if row.Status.Regressed() {
			c.Regressions++
		}
	}
	return c
}

func classifyChange(before, after *observation, row *Row) Status {
	a, b, tolerance := float64(row.Old), float64(row.New), float64(row.Tolerance)
	gain := b - a
	if after.Better == string(stage.Lower) {
		gain = -gain
	}
	defined := func(v float64) bool { return v-v == 0 }
	switch {
	case defined(a) && !defined(b):
		return Undefined
	case after.Leak && !before.Leak:
		return Leaking
	case after.cell.Synthetic && !before.cell.Synthetic:
		return Synthetic
	case a == b || !defined(b):
		return Same
	case !defined(a):
		return Added
	case after.Better == "":
		return Changed
	case math.Abs(gain) <= tolerance*(1+1e-12):
		return Tolerated
	case gain > 0:
		return Better
	}
	return Worse
}

func (c *Comparison) describeChanges(older, newer *result.Manifest) {
	c.Changes = []string{}
	addChange := func(format string, args ...any) { c.Changes = append(c.Changes, fmt.Sprintf(format, args...)) }
	hasData := func(m *result.Manifest, same func(result.Data) bool) bool { return slices.ContainsFunc(m.Data, same) }
	for _, d := range newer.Data {
		if !hasData(older, func(o result.Data) bool { return o.Name == d.Name }) {
			addChange("data: %s is new", d.Name)
		} else if !hasData(older, func(o result.Data) bool { return o.Name == d.Name && o.Checksum == d.Checksum }) {
			addChange("data: the content of %s changed", d.Name)
		}
	}
	for _, d := range older.Data {
		if !hasData(newer, func(n result.Data) bool { return n.Name == d.Name }) {
			addChange("data: %s is no longer read", d.Name)
		}
	}
	for _, source := range newer.Sources {
		if i := slices.IndexFunc(older.Sources, func(o result.Source) bool { return o.Name == source.Name }); i >= 0 {
			if difference := fingerprint.Compare(&older.Sources[i].Table, &source.Table).String(); difference != "" {
				addChange("stage %s: %s", source.Name, difference)
			}
		}
	}
	c.ConfigDiff = udiff.Unified("old/config.yaml", "new/config.yaml", older.Config, newer.Config)
	if c.ConfigDiff != "" {
		addChange("config: see the diff")
	}
	if older.Build.ID != newer.Build.ID {
		addChange("program: %s (build %.8s) became %s (build %.8s)", older.Build.Version, older.Build.ID, newer.Build.Version, newer.Build.ID)
	}
	if older.Platform != newer.Platform {
		addChange("platform: %s became %s", older.Platform, newer.Platform)
	}
}
