package regress

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/grid"
	"assay/runner/analysis"
)

// maxRows is the most that a table shows. Regressions come first.
const maxRows = 100

func (c *Comparison) buildGrid() (g *grid.Grid, more int) {
	var regressed, others []Row
	for _, r := range c.Rows {
		if r.Status.Regressed() {
			regressed = append(regressed, r)
		} else if r.Status != Same {
			others = append(others, r)
		}
	}
	rows := slices.Concat(regressed, others)
	g = grid.New("cell", "stage", "metric", "old", "new", "change", "tolerance", "status", "marks")
	for _, r := range rows[:min(len(rows), maxRows)] {
		cells := []string{r.Cell, r.Stage, r.Metric, analysis.Format(float64(r.Old)), analysis.Format(float64(r.New)), "", "", string(r.Status), ""}
		switch change := float64(r.New - r.Old); {
		case r.Status == Added:
			cells[3] = ""
		case r.Status == Missing:
			cells[4] = ""
		case change-change == 0:
			cells[5], cells[6] = analysis.Format(change), analysis.Format(float64(r.Tolerance))
		}
		if r.Leak {
			cells[8] = "LEAK"
		}
		g.Add(cells...)
	}
	return g.WithoutEmptyColumns(), len(rows) - len(g.Rows)
}

func (c *Comparison) formatConclusion() string {
	counts := map[Status]int{}
	for _, r := range c.Rows {
		counts[r.Status]++
	}
	text := fmt.Sprintf("Of %d metrics, %d regressed and %d did not change.", len(c.Rows), c.Regressions, counts[Same])
	if counts[Unmeasured] > 0 {
		text += fmt.Sprintf(" The noise of %d is unknown, so they were not checked; state a tolerance for them, or use folds or repeats.", counts[Unmeasured])
	}
	return text
}

// markup is how one output format writes the parts of a comparison.
type markup struct {
	heading            string
	escape, formatDiff func(string) string
	formatGrid         func(*grid.Grid) string
}

var (
	plainMarkup    = markup{"", grid.Plain, func(diff string) string { return diff }, (*grid.Grid).String}
	markdownMarkup = markup{"## ", grid.EscapeMarkdown, fenceDiff, (*grid.Grid).Markdown}
)

func fenceDiff(diff string) string {
	fence := "```"
	for strings.Contains(diff, fence) {
		fence += "`"
	}
	return fence + "diff\n" + diff + fence + "\n"
}

// formatRows returns the paragraphs of a table, which has none if it is empty.
func (m markup) formatRows(g *grid.Grid, omittedCount int) (parts []string) {
	if len(g.Rows) > 0 {
		parts = append(parts, m.formatGrid(g))
	}
	if omittedCount > 0 {
		parts = append(parts, fmt.Sprintf("And %d more, which --json lists.\n", omittedCount))
	}
	return parts
}

// formatChanges returns the heading, and the paragraphs on what differs between the runs' inputs.
func (c *Comparison) formatChanges(m markup) []string {
	changes := "The data, config, program and platform are the same.\n"
	if len(c.Changes) > 0 {
		changes = "What changed:\n"
	}
	for _, change := range c.Changes {
		changes += "- " + m.escape(change) + "\n"
	}
	parts := []string{m.heading + m.escape(fmt.Sprintf("%s: %s against %s", c.Name, c.New, c.Old)) + "\n", changes}
	if c.ConfigDiff != "" {
		parts = append(parts, m.formatDiff(c.ConfigDiff))
	}
	return parts
}

func (c *Comparison) format(m markup) string {
	return strings.Join(slices.Concat(c.formatChanges(m), m.formatRows(c.buildGrid()), []string{c.formatConclusion() + "\n"}), "\n")
}

// String returns the comparison for a terminal.
func (c *Comparison) String() string { return c.format(plainMarkup) }

// Markdown returns the comparison for a page or a pull request.
func (c *Comparison) Markdown() string { return c.format(markdownMarkup) }

// Problem is a config that could not be compared.
type Problem struct{ Name, Message string }

type junitDocument struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// WriteJUnit writes a suite for each comparison, with a test case for each metric.
func WriteJUnit(w io.Writer, comparisons []*Comparison, problems []Problem) error {
	var all junitDocument
	for _, c := range comparisons {
		suite := junitSuite{Name: c.Name, Tests: len(c.Rows), Failures: c.Regressions, Output: c.String()}
		for _, r := range c.Rows {
			test := junitCase{Class: strings.TrimSpace(c.Name + " " + r.Cell), Name: strings.TrimPrefix(r.Stage+"."+r.Metric, ".")}
			if r.Status.Regressed() {
				test.Failure = &junitMessage{fmt.Sprintf("%s: was %s, is %s", r.Status, analysis.Format(float64(r.Old)), analysis.Format(float64(r.New)))}
			}
			suite.Cases = append(suite.Cases, test)
		}
		all.Suites = append(all.Suites, suite)
	}
	for _, p := range problems {
		test := junitCase{Class: p.Name, Name: "run", Error: &junitMessage{p.Message}}
		all.Suites = append(all.Suites, junitSuite{Name: p.Name, Tests: 1, Errors: 1, Cases: []junitCase{test}})
	}
	return all.write(w)
}

// IsJUnit reports whether data is exactly what JUnit writes for some results.
func IsJUnit(data []byte) bool {
	var document junitDocument
	var rewritten bytes.Buffer
	return xml.Unmarshal(data, &document) == nil && document.write(&rewritten) == nil && bytes.Equal(rewritten.Bytes(), data)
}

func (d junitDocument) write(w io.Writer) error {
	text, err := xml.MarshalIndent(d, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
