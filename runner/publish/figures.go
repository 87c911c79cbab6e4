package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"assay/internal/atomicfile"
	"assay/internal/filename"
	"assay/internal/par"
	"assay/runner/cache"
	"assay/runner/figure"
	"assay/runner/report"
	"assay/runner/result"
	"assay/runner/stage"
)

// rendering is a figure in one format.
type rendering struct {
	Data     []byte
	Warnings []string
}

func (p *publisher) writeFigures(ctx context.Context) error {
	outputs := p.Analysis.Graph.Plan.Outputs
	formats := slices.Compact(slices.Sorted(slices.Values(outputs.Figures)))
	if outputs.Report && !slices.Contains(formats, "svg") {
		formats = append(formats, "svg") // For the page alone.
	}
	if len(formats) == 0 {
		return nil
	}
	illustrations, failures := p.Analysis.BuildFigures()
	p.Manifest.Failures = append(p.Manifest.Failures, failures...)
	names := filename.Set{}
	for _, f := range illustrations {
		name := names.Reserve(hyphenate(f.Experiment, f.Stage, f.Name))
		p.figures = append(p.figures, report.Picture{Experiment: f.Experiment, Name: name, Caption: f.Caption})
	}
	renderings, errs := make([]rendering, len(illustrations)*len(formats)), make([]error, len(illustrations)*len(formats))
	err := par.For(ctx, len(renderings), func(_, k int) error {
		i, format := k/len(formats), formats[k%len(formats)]
		renderings[k], errs[k] = p.renderFigure(illustrations[i].Figure, format)
		if errs[k] != nil {
			return nil
		}
		data := renderings[k].Data
		renderings[k].Data = nil
		if format == "svg" {
			p.figures[i].SVG = data
		}
		if !slices.Contains(outputs.Figures, format) {
			return nil
		}
		return p.out.Add("figures/"+p.figures[i].Name+"."+format, atomicfile.WriteBytes(data))
	})
	for k, d := range renderings {
		if i := k / len(formats); errs[k] != nil {
			text := fmt.Sprintf("cannot draw %s: %v", p.figures[i].Name, errs[k])
			p.Manifest.Failures = append(p.Manifest.Failures, result.Warning{Stage: illustrations[i].Stage, Text: text})
		}
		for _, warning := range d.Warnings {
			if !slices.Contains(p.Manifest.Warnings, warning) {
				p.Manifest.Warnings = append(p.Manifest.Warnings, warning)
			}
		}
	}
	return err
}

// renderFigure takes a figure from the cache if it can. One with warnings is not kept there,
// since installing a font would change it.
func (p *publisher) renderFigure(f figure.Figure, format string) (d rendering, err error) {
	plan := p.Analysis.Graph.Plan
	encoded, err := stage.Marshal([]any{plan.FigureSettings(), format, f})
	if err != nil {
		return d, err
	}
	shard, key := cache.Key(sha256.Sum256([]byte(p.Manifest.Build.ID+plan.Name))), cache.Key(sha256.Sum256(encoded))
	d.Data = p.Cache.Get(shard, key)[0]
	if d.Data != nil {
		return d, nil
	}
	if d.Data, d.Warnings, err = p.Painter.Draw(f, format); err == nil && len(d.Warnings) == 0 {
		p.Cache.Put(shard, key, d.Data, false)
	}
	return d, err
}
