// Package grid lays out small tables of text for a terminal, Markdown or LaTeX.
package grid

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Grid is a header and rows of as many cells.
type Grid struct {
	Header []string
	Rows   [][]string
}

// New returns a Grid with no rows.
func New(header ...string) *Grid { return &Grid{Header: header} }

// Add appends a row.
func (g *Grid) Add(cells ...string) { g.Rows = append(g.Rows, cells) }

// WithoutEmptyColumns returns the grid less the columns that hold nothing.
func (g *Grid) WithoutEmptyColumns() *Grid {
	out := &Grid{Rows: make([][]string, len(g.Rows))}
	for j, name := range g.Header {
		used := false
		for _, row := range g.Rows {
			used = used || row[j] != ""
		}
		if !used {
			continue
		}
		out.Header = append(out.Header, name)
		for i, row := range g.Rows {
			out.Rows[i] = append(out.Rows[i], row[j])
		}
	}
	return out
}

var numberPattern = regexp.MustCompile(`^([-+]?[\d.,]+(e[-+]?\d+)?%?|undefined|)$`)

// Numeric reports whether column j holds single numbers, which are right-aligned.
func (g *Grid) Numeric(j int) bool {
	for _, row := range g.Rows {
		if !numberPattern.MatchString(row[j]) {
			return false
		}
	}
	return true
}

// Plain returns s on one line, with nothing that a terminal would act on.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// padCells returns the header and the rows, with cells escaped and made equally wide.
func (g *Grid) padCells(escape func(string) string) (lines [][]string, widths []int) {
	widths = make([]int, len(g.Header))
	for _, row := range append([][]string{g.Header}, g.Rows...) {
		line := make([]string, len(row))
		for j, cell := range row {
			line[j] = escape(Plain(cell))
			widths[j] = max(widths[j], runewidth.StringWidth(line[j]))
		}
		lines = append(lines, line)
	}
	for j, width := range widths {
		fill := runewidth.FillRight
		if g.Numeric(j) {
			fill = runewidth.FillLeft
		}
		for _, line := range lines {
			line[j] = fill(line[j], width)
		}
	}
	return lines, widths
}

// String returns the grid in aligned columns.
func (g *Grid) String() string {
	var b strings.Builder
	lines, _ := g.padCells(func(s string) string { return s })
	for _, line := range lines {
		b.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	return b.String()
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "<", `\<`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "&", `\&`, "$", `\$`, "~", `\~`)

// EscapeMarkdown returns Markdown that shows s as it is.
func EscapeMarkdown(s string) string { return markdownEscaper.Replace(Plain(s)) }

// Markdown returns the grid as a pipe table.
func (g *Grid) Markdown() string {
	var b strings.Builder
	lines, widths := g.padCells(EscapeMarkdown)
	for i, line := range lines {
		b.WriteString("| " + strings.Join(line, " | ") + " |\n")
		if i > 0 {
			continue
		}
		for j, width := range widths {
			end := "-"
			if g.Numeric(j) {
				end = ":"
			}
			b.WriteString("| " + strings.Repeat("-", max(width-1, 2)) + end + " ")
		}
		b.WriteString("|\n")
	}
	return b.String()
}

var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "*", "{*}", "±", `$\pm$`)

// LaTeX returns the grid as a table that needs the booktabs package.
func (g *Grid) LaTeX(caption string) string {
	var b strings.Builder
	b.WriteString("\\begin{table}\n\\centering\n\\caption{" + latexEscaper.Replace(Plain(caption)) + "}\n\\begin{tabular}{")
	for j := range g.Header {
		b.WriteString(map[bool]string{false: "l", true: "r"}[g.Numeric(j)])
	}
	b.WriteString("}\n\\toprule\n")
	lines, _ := g.padCells(latexEscaper.Replace)
	for i, line := range lines {
		b.WriteString(strings.Join(line, " & ") + " \\\\\n")
		if i == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n\\end{table}\n")
	return b.String()
}
