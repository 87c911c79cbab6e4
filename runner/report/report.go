// Package report presents a run to people: as a page, a workbook, Markdown and LaTeX.
package report

import (
	"fmt"
	"io"
	"strings"

	"assay/internal/grid"
	"assay/runner/analysis"
	"assay/runner/result"
	"assay/table"
	"assay/table/xlsx"
)

// Report is all that a run has to show.
type Report struct {
	Analysis *analysis.Analysis
	Manifest *result.Manifest
	Sheets   []Sheet
	Pictures []Picture
}

// Sheet is a table of the result folder.
type Sheet struct {
	Name string
	// Path is that of its CSV file within the folder.
	Path string
	// Table holds the first of its RowCount rows, or all of them.
	*table.Table
	RowCount int
}

// Picture is a figure of the result folder.
type Picture struct {
	Experiment, Name, Caption string
	SVG                       []byte
}

// maxSheetCells keeps the workbook quick to write and to open.
const maxSheetCells = 100_000

// Workbook writes the tables as sheets, after one that lists them. A table too long
// for that is only listed.
func (r *Report) Workbook(w io.Writer) error {
	var names, paths, comments []string
	var rows []int
	sheets := []xlsx.Sheet{{Name: "contents"}}
	for _, s := range r.Sheets {
		comment := r.Analysis.Graph.Plan.Language.Translate("Too long for this workbook: open the CSV file.")
		if s.RowCount == s.Len() && s.Size() <= maxSheetCells {
			comment, sheets = "", append(sheets, xlsx.Sheet{Name: s.Name, Table: s.Table})
		}
		names, paths, comments, rows = append(names, s.Name), append(paths, s.Path), append(comments, comment), append(rows, s.RowCount)
	}
	sheets[0].Table = table.New(table.Strings("table", names), table.Strings("file", paths), table.Ints("rows", rows), table.Strings("remark", comments))
	return xlsx.Write(w, sheets...)
}

func (r *Report) formatTitle(h analysis.Headline) string {
	return strings.TrimSuffix(r.Manifest.Name+": "+h.Experiment, ": ")
}

// Markdown writes the headline tables.
func (r *Report) Markdown(w io.Writer) error {
	var b strings.Builder
	for _, h := range r.Analysis.Headlines {
		fmt.Fprintf(&b, "## %s\n\n%s\n", grid.EscapeMarkdown(r.formatTitle(h)), h.Markdown())
		for _, note := range h.Footnotes {
			b.WriteString(grid.EscapeMarkdown(note) + "\n\n")
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// LaTeX writes the headline tables.
func (r *Report) LaTeX(w io.Writer) error {
	tables := []string{"% These tables need \\usepackage{booktabs}.\n"}
	for _, h := range r.Analysis.Headlines {
		tables = append(tables, h.LaTeX(r.formatTitle(h)+". "+strings.Join(h.Footnotes, " ")))
	}
	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}
