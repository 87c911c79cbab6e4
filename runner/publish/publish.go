// Package publish writes what a run found into a result folder.
package publish

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"assay/internal/atomicfile"
	"assay/internal/par"
	"assay/runner/analysis"
	"assay/runner/cache"
	"assay/runner/figure"
	"assay/runner/report"
	"assay/runner/result"
	"assay/runner/stage"
)

// Job is a run that is ready to be written.
type Job struct {
	Analysis *analysis.Analysis
	// Manifest holds what only the caller knows: the start, the build, the data and
	// any warnings so far.
	Manifest result.Manifest
	Painter  *figure.Painter
	Cache    *cache.Cache
}

type publisher struct {
	Job
	out     *result.Writer
	sheets  []report.Sheet
	figures []report.Picture
}

// Write makes a new result folder under baseDirectory. If it fails, it leaves none.
func (j Job) Write(ctx context.Context, baseDirectory string) (*result.Folder, error) {
	out, err := result.Create(baseDirectory)
	if err == nil {
		p := &publisher{Job: j, out: out}
		if err = p.write(ctx); err == nil {
			return &result.Folder{Dir: out.Dir, Manifest: p.Manifest}, nil
		}
		out.Abort()
	}
	return nil, fmt.Errorf("cannot write the result: %w", err)
}

func (p *publisher) write(ctx context.Context) error {
	p.fillManifest()
	outputs := p.Analysis.Graph.Plan.Outputs
	for _, step := range []func(context.Context) error{p.writeConfig, p.writeHistory, p.writeTables, p.writeModels, p.writeFigures} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	m := &p.Manifest
	m.Status = result.Complete
	if len(m.Failures) > 0 {
		m.Status = result.Failed
	}
	m.Version, m.Seconds = filepath.Base(p.out.Dir), time.Since(m.Started).Seconds()
	r := &report.Report{Analysis: p.Analysis, Manifest: m, Sheets: p.sheets, Pictures: p.figures}
	var files []file
	if outputs.Workbook {
		files = append(files, file{result.WorkbookFile, r.Workbook})
	}
	if outputs.Report {
		files = append(files, file{result.ReportFile, r.HTML})
	}
	if len(p.Analysis.Headlines) > 0 {
		files = append(files, file{"tables/summary.md", r.Markdown}, file{"tables/summary.tex", r.LaTeX}, file{result.MethodsFile, r.Methods})
	}
	if err := p.add(ctx, files); err != nil {
		return err
	}
	if err := p.Analysis.Graph.Spill.Err(); err != nil {
		return err
	}
	return p.out.Finish(m)
}

type file struct {
	name string
	fill func(io.Writer) error
}

func (p *publisher) add(ctx context.Context, files []file) error {
	return par.For(ctx, len(files), func(_, i int) error { return p.out.Add(files[i].name, files[i].fill) })
}

func (p *publisher) writeConfig(context.Context) error {
	dir, err := filepath.Abs(p.out.Dir)
	if err != nil {
		return err
	}
	root := p.Analysis.Graph.Plan.Config
	text, err := root.YAML(dir)
	if err != nil {
		return err
	}
	portable, err := root.YAML("")
	if err != nil {
		return err
	}
	p.Manifest.Config = string(portable)
	p.Manifest.Overrides = p.Analysis.Graph.Plan.Overrides
	if path := p.Analysis.Graph.Plan.Path; path != "" {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
		p.Manifest.ConfigPath = filepath.ToSlash(path)
	}
	return p.out.Add(result.ConfigFile, atomicfile.WriteBytes(text))
}

func (p *publisher) writeTables(ctx context.Context) error {
	sheets := buildSheets(p.Analysis)
	files := make([]file, len(sheets))
	for i, s := range sheets {
		files[i] = file{s.Path, func(w io.Writer) error { return s.writeCSV(ctx, w) }}
	}
	err := p.add(ctx, files)
	for _, s := range sheets {
		p.sheets = append(p.sheets, s.Sheet)
	}
	return err
}

// fillManifest fills in the manifest from the analysis.
func (p *publisher) fillManifest() {
	a, m := p.Analysis, &p.Manifest
	plan := a.Graph.Plan
	m.Name, m.Profile, m.Seed, m.Axes = plan.Name, plan.Profile, plan.Seed, append([]string{}, plan.Axes...)
	m.Synthetic, m.Claims, m.Notes, m.Failures = a.HasSyntheticData(), a.Verdicts, a.Notes, a.Failures
	m.Tolerance = plan.Tolerances
	for _, c := range a.Cells {
		cell := result.Cell{Values: c.Values, Seed: c.Seed, Repeats: c.Repeats, Folds: c.Folds, Leaks: c.Leaks, Synthetic: c.Synthetic, Seconds: a.MeanSeconds(c.Cell)}
		for _, s := range c.Stages {
			entry := result.Stage{Name: s.Name, Options: s.Resolved}
			for _, from := range s.From {
				entry.From = append(entry.From, from.Name)
			}
			cell.Stages = append(cell.Stages, entry)
		}
		for _, s := range c.Series {
			cell.Metrics = append(cell.Metrics, describeMetric(s))
		}
		m.Cells = append(m.Cells, cell)
	}
}

func describeMetric(s *analysis.Series) result.Metric {
	m := result.Metric{Stage: s.Stage, Name: s.Name, Better: string(s.Better), Mean: result.Number(s.Mean), Leak: len(s.Leaks) > 0}
	if trialMean := s.TrialMean(); cmp.Compare(trialMean, s.Mean) != 0 {
		m.TrialMean = new(result.Number(trialMean))
	}
	if s.Better != stage.Neutral {
		m.Sampling = s.DescribeSampling()
	}
	return m
}
