// Package result is the format of a result folder: how one is written, found and read.
package result

import (
	"encoding/json"
	"math"
	"time"

	"assay/internal/git"
)

// Format is the version of a result folder's layout. Every later build opens every
// earlier format.
//
// Since format 2, the mean of a score is over repeats, each pooled over its folds.
const Format = 2

// The files at the top of a result folder.
const (
	ManifestFile = "manifest.json"
	ConfigFile   = "config.yaml"
	MetricsFile  = "metrics.csv"
	TimingsFile  = "timings.csv"
	SummaryFile  = "summary.csv"
	MethodsFile  = "methods.md"
	ReportFile   = "report.html"
	WorkbookFile = "results.xlsx"
)

// Status says how a run ended.
type Status string

// The statuses. The first two are a manifest's own, and the others are what
// reading finds.
const (
	Complete   Status = "complete"
	Failed     Status = "failed"     // Some trials failed. The others' results are there.
	Incomplete Status = "incomplete" // There is no manifest: the run was killed, or is still writing.
	Corrupt    Status = "damaged"
)

// Manifest is the record of a run. It is written last.
type Manifest struct {
	Format  int    `json:"format"`
	Status  Status `json:"status"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Profile string `json:"profile,omitempty"`
	// Label is the text of --label.
	Label string `json:"label,omitempty"`
	// Git is the commit of the config file, or for a built-in config of the working directory.
	Git      git.Revision `json:"git,omitzero"`
	Started  time.Time    `json:"started"`
	Seconds  float64      `json:"seconds"`
	Build    Build        `json:"build"`
	Platform string       `json:"platform"`
	Seed     int64        `json:"seed"`
	Data     []Data       `json:"data"`
	Sources  []Source     `json:"sources,omitempty"`
	// PrimaryMetric is the first score in the summary tables.
	PrimaryMetric *MetricID `json:"primary_metric,omitempty"`
	// Synthetic is set if any cell ran on generated data.
	Synthetic bool     `json:"synthetic,omitempty"`
	Axes      []string `json:"axes"`
	// Config is config.yaml with each path cut to its last element, so that runs in
	// different places can be compared.
	Config string `json:"config"`
	// ConfigPath is the config file relative to the result folder, or empty for a built-in one.
	ConfigPath string `json:"config_path,omitempty"`
	// Overrides holds the changes made by --set and --ablate, as path=value.
	Overrides []string `json:"overrides,omitempty"`
	// DefaultModel is the config's outputs.default_model.
	DefaultModel map[string]string `json:"default_model,omitempty"`
	// Tolerance holds the config's tolerances, by metric.
	Tolerance map[string]string `json:"tolerance,omitempty"`
	Claims    []Verdict         `json:"claims,omitempty"`
	Failures  []Warning         `json:"failures,omitempty"`
	Notes     []Warning         `json:"notes,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
	Cells     []Cell            `json:"cells"`
	// Files holds the SHA-256 of every other file, by its path with forward slashes.
	Files map[string]string `json:"files,omitempty"`
}

// MetricID names a metric in the cells of an experiment.
type MetricID struct {
	Experiment string `json:"experiment,omitempty"`
	Stage      string `json:"stage"`
	Name       string `json:"name"`
}

// Build identifies a program.
type Build struct {
	Version string `json:"version"`
	// ID is a hash of the executable.
	ID string `json:"id"`
}

// Data is a file that the run read.
type Data struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Checksum starts with the name of the hash and a colon.
	Checksum string `json:"checksum"`
}

// Cell is one combination of the matrix.
type Cell struct {
	// Values holds its value on each of the Axes, or "" on one that it lacks.
	Values    []string `json:"values"`
	Seed      int64    `json:"seed"`
	Repeats   int      `json:"repeats"`
	Folds     int      `json:"folds"`
	Leaks     []string `json:"leaks,omitempty"`
	Synthetic bool     `json:"synthetic,omitempty"`
	// Seconds is the mean compute time of a trial.
	Seconds float64  `json:"seconds"`
	Metrics []Metric `json:"metrics"`
	Stages  []Stage  `json:"stages,omitempty"`
}

// Metric is the mean of a metric in a Cell.
type Metric struct {
	Stage string `json:"stage"`
	Name  string `json:"name"`
	// Better is "higher" or "lower", or empty if neither is.
	Better string `json:"better,omitempty"`
	Mean   Number `json:"mean"`
	Leak   bool   `json:"leak,omitempty"`
	// TrialMean is the mean over trials, as format 1 has it. It is omitted if it equals Mean.
	TrialMean *Number `json:"trial_mean,omitempty"`
	// Sampling is set for a metric that has a direction, since format 2.
	Sampling *Sampling `json:"sampling,omitempty"`
}

// Sampling says what a Metric was measured on, and how precisely.
type Sampling struct {
	// TestRows is a hash of the test rows. Seeds is a hash of the random streams, if any reach the metric.
	TestRows string `json:"test_rows"`
	Seeds    string `json:"seeds,omitempty"`
	// Resampled is set if the repeats have different splits.
	Resampled bool `json:"resampled,omitempty"`
	// SeedError covers the seeds, and TotalError the test rows too. Each is nil if it is undefined.
	SeedError  *StandardError `json:"seed_error,omitempty"`
	TotalError *StandardError `json:"total_error,omitempty"`
}

// StandardError is that of a mean, with its degrees of freedom.
type StandardError struct {
	Value float64 `json:"value"`
	DF    float64 `json:"df"`
}

// Stage is a stage as it ran in a Cell.
type Stage struct {
	Name    string          `json:"name"`
	From    []string        `json:"from,omitempty"`
	Options json.RawMessage `json:"options"`
	// Model is the path of a learner's saved chain.
	Model string `json:"model,omitempty"`
}

// Warning is a note or a failure that a stage gave in some trials.
type Warning struct {
	Stage string `json:"stage"`
	Text  string `json:"text"`
	// Cells holds the labels of the cells that gave it.
	Cells  []string `json:"cells,omitempty"`
	Trials int      `json:"trials"`
}

// The outcomes of a claim.
const (
	Reproduced    = "reproduced"
	NotReproduced = "not reproduced"
	Inconclusive  = "inconclusive"
	NotJudged     = "not judged"
)

// Verdict is the outcome of a claim in one cell.
type Verdict struct {
	Says string `json:"says"`
	// Case gives the values of the axes that the claim leaves open.
	Case    string `json:"case,omitempty"`
	Outcome string `json:"verdict"`
	// Evidence says in words what was measured.
	Evidence string `json:"evidence"`
	// Value is the statistic, or the lead over the rival. Low and High bound it.
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
	Leak  string `json:"leak,omitempty"`
}

// Number is a float64 that is null in JSON when it is not finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if n-n != 0 {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(data, (*float64)(n))
}
