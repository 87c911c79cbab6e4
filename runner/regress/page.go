package regress

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"assay/internal/message"
	"assay/internal/par"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/plan"
	"assay/runner/result"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.js
	pageScript string
)

// The limits of the page, for each name.
const (
	maxOptionColumns = 30
	maxPageFigures   = 48
	maxPlottedRuns   = 200
	maxValueLength   = 200
)

var statusLabels = map[result.Status]string{
	result.Complete: message.Mark("complete"), result.Failed: message.Mark("failed"),
	result.Incomplete: message.Mark("incomplete"), result.Corrupt: message.Mark("damaged"),
}

// pageCell is a table cell. A cell with a Number sorts by it, and any other by its Text.
type pageCell struct {
	Text, Number, Title string
	Link                string
}

// pageSection shows the runs of one name.
type pageSection struct {
	Name           string
	Header         []string
	Rows           [][]pageCell
	OmittedOptions int
	Figures        []pageFigure
	OmittedFigures int
}

type pageFigure struct {
	Title  string
	Source template.URL
}

// IsPage reports whether content was written by WritePage.
func IsPage(content []byte) bool {
	return bytes.Contains(content, []byte(`<meta name="generator" content="assay runs">`))
}

// FindLanguage returns the language of the latest run.
func FindLanguage(runs []Run) message.Language {
	for _, r := range slices.SortedFunc(slices.Values(runs), func(a, b Run) int { return strings.Compare(b.Version, a.Version) }) {
		if r.manifest != nil && flattenConfig(r.manifest.Config)["language"] == string(message.Chinese) {
			return message.Chinese
		} else if r.manifest != nil {
			break
		}
	}
	return message.English
}

// WritePage writes a page of runs that needs no other file. Its links are relative to directory.
func WritePage(ctx context.Context, w io.Writer, runs []Run, directory string, painter *figure.Painter) error {
	language, byName := painter.Settings().Language, map[string][]Run{}
	for _, r := range runs {
		byName[r.Name] = append(byName[r.Name], r)
	}
	var sections []pageSection
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		section := buildTable(byName[name], directory, language)
		if err := section.drawFigures(ctx, byName[name], painter); err != nil {
			return err
		}
		sections = append(sections, section)
	}
	page, err := template.New("runs").Funcs(template.FuncMap{"t": language.Format}).Parse(pageText)
	if err != nil {
		return err
	}
	scriptHash := sha256.Sum256([]byte(pageScript))
	return page.Execute(w, map[string]any{
		"Language": cmp.Or(language, message.English), "Sections": sections,
		"Script": template.JS(pageScript), "ScriptHash": base64.StdEncoding.EncodeToString(scriptHash[:]),
	})
}

func buildTable(runs []Run, directory string, language message.Language) pageSection {
	options, paths := listDifferingOptions(runs)
	section := pageSection{Name: runs[0].Name, OmittedOptions: max(len(paths)-maxOptionColumns, 0)}
	paths = paths[:len(paths)-section.OmittedOptions]
	var metricNames []string
	for _, r := range runs {
		if r.Score != nil && !slices.Contains(metricNames, r.Score.Name) {
			metricNames = append(metricNames, r.Score.Name)
		}
	}
	header := slices.Concat([]string{language.Translate("Version"), language.Translate("Label")}, metricNames, []string{
		language.Translate("Best cell"), language.Translate("Status"), language.Translate("Profile"), language.Translate("Commit"),
		language.Translate("Seconds"), language.Translate("Overrides"),
	}, paths)
	rows := make([][]pageCell, len(runs))
	for i, r := range runs {
		row := []pageCell{{Text: r.Version, Link: r.linkReport(directory)}, {Text: r.Label}}
		for _, name := range metricNames {
			var cell pageCell
			if score := r.findNumber(name); score != nil {
				cell = pageCell{Text: score.String(), Number: fmt.Sprint(float64(score.Value))}
			}
			row = append(row, cell)
		}
		status, bestCell, seconds := language.Translate(statusLabels[r.Status]), "", ""
		if r.Pinned {
			status = language.Translatef("%s, baseline", status)
		}
		if r.Score != nil {
			bestCell = r.Score.Cell
		}
		if r.manifest != nil {
			seconds = strconv.FormatFloat(r.Seconds, 'f', 1, 64)
		}
		row = append(row, pageCell{Text: bestCell}, pageCell{Text: status, Title: r.Problem}, pageCell{Text: r.Profile},
			pageCell{Text: r.Git.String(), Title: r.Git.Commit}, pageCell{Text: seconds, Number: seconds}, pageCell{Text: strings.Join(r.Overrides, " ")})
		for _, path := range paths {
			cell := pageCell{Text: runewidth.Truncate(options[i][path], maxValueLength, "…")}
			if number, err := config.ParseNumber(cell.Text); err == nil {
				cell.Number = fmt.Sprint(number)
			}
			row = append(row, cell)
		}
		rows[i] = row
	}
	section.Rows = make([][]pageCell, len(rows))
	for j, name := range header {
		if slices.ContainsFunc(rows, func(row []pageCell) bool { return row[j].Text != "" }) {
			section.Header = append(section.Header, name)
			for i, row := range rows {
				section.Rows[i] = append(section.Rows[i], row[j])
			}
		}
	}
	return section
}

// linkReport returns the URL of the run's report, or "" if it has none.
func (r *Run) linkReport(directory string) string {
	if r.manifest == nil || r.manifest.Files[result.ReportFile] == "" {
		return ""
	}
	target, targetErr := filepath.Abs(filepath.Join(r.Dir, result.ReportFile))
	directory, directoryErr := filepath.Abs(directory)
	relative, err := filepath.Rel(directory, target)
	if errors.Join(targetErr, directoryErr, err) != nil { // As on another Windows drive.
		return ""
	}
	return (&url.URL{Path: filepath.ToSlash(relative)}).String()
}

// listDifferingOptions returns each run's options by path, and the paths whose values are
// not the same in every run that has a manifest.
func listDifferingOptions(runs []Run) (options []map[string]string, paths []string) {
	var known []map[string]string
	all := map[string]bool{}
	options = make([]map[string]string, len(runs))
	for i, r := range runs {
		if r.manifest != nil {
			options[i] = flattenConfig(r.manifest.Config)
			known = append(known, options[i])
		}
		for path := range options[i] {
			all[path] = true
		}
	}
	return options, slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool {
		return !slices.ContainsFunc(known, func(values map[string]string) bool { return values[path] != known[0][path] })
	})
}

// flattenConfig returns a config's values by the paths that --set takes.
func flattenConfig(text string) map[string]string {
	values := map[string]string{}
	var visit func(path string, n *config.Node)
	visit = func(path string, n *config.Node) {
		if n.Kind != config.Mapping {
			values[strings.TrimPrefix(strings.TrimPrefix(path, "."), "stages.")] = n.String()
		}
		for i, key := range n.Keys {
			visit(path+"."+key.Text, n.Items[i])
		}
	}
	if root, err := config.Parse([]byte(text), &config.Source{}); err == nil && root != nil {
		visit("", root)
	}
	return values
}

// drawFigures draws each metric over time, for each profile that has several runs.
func (s *pageSection) drawFigures(ctx context.Context, runs []Run, painter *figure.Painter) error {
	byProfile := map[string][]*result.Manifest{}
	for _, r := range slices.SortedFunc(slices.Values(runs), func(a, b Run) int { return strings.Compare(a.Version, b.Version) }) {
		if r.Status == result.Complete {
			byProfile[r.Profile] = append(byProfile[r.Profile], r.manifest)
		}
	}
	var figures []figure.Figure
	for _, profile := range slices.Sorted(maps.Keys(byProfile)) {
		manifests := byProfile[profile]
		if len(manifests) < 2 {
			continue
		}
		for _, f := range buildTrends(manifests[max(len(manifests)-maxPlottedRuns, 0):], painter.Settings().Language) {
			f.Title = plan.Label([]string{profile, f.Title})
			figures = append(figures, f)
		}
	}
	s.OmittedFigures = max(len(figures)-maxPageFigures, 0)
	s.Figures = make([]pageFigure, len(figures)-s.OmittedFigures)
	return par.For(ctx, len(s.Figures), func(_, i int) error {
		svg, _, err := painter.Draw(figures[i], "svg") // The runs have warned of any missing font.
		// In an image, a figure can run no script and cannot clash with another's ids.
		s.Figures[i] = pageFigure{figures[i].Title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))}
		return err
	})
}
