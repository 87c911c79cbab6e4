package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"assay/internal/grid"
	"assay/internal/par"
	"assay/internal/plural"
	"assay/runner/config"
	"assay/table"
	"assay/table/audit"
	"assay/table/file"
)

func init() { commands = append(commands, newInspectCommand) }

func newInspectCommand() *cobra.Command {
	var target string
	cmd := &cobra.Command{
		Use:   "inspect DATA...",
		Short: "Show how a data file is read, and what each column holds",
		Long: `Show how a data file is read, and each column's type, unit, range and missing count.
Several files, a directory or a glob are stacked, and it shows which file has which columns.
It also lists what could leak across a random split: series, groups and copies of rows. With --target
it tests them against that column, as init and split do, and finds copies of it.

The flags are the load stage's options for reading. A column with a cell that load would
reject is shown as text, and the exit code is then 2.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var o file.Options
			if err := (config.Parts{}).Decode(collectReadingOptions(cmd), &o, ""); err != nil {
				return wrapInputError(err)
			}
			t, info, cellsErr := file.ReadAll(cmd.Context(), args, o)
			if t == nil {
				return cellsErr
			}
			for _, names := range [][]string{o.Text, o.Numbers, o.Dates} {
				for _, name := range names {
					if _, err := t.Find(name); err != nil {
						return wrapInputError(err)
					}
				}
			}
			report := inspection{File: strings.Join(args, " "), Info: info, Rows: t.Len(), Columns: make([]columnSummary, len(t.Columns))}
			err := par.For(cmd.Context(), len(t.Columns), func(_, j int) error {
				report.Columns[j] = summariseColumn(t.Columns[j])
				return nil
			})
			if err != nil {
				return err
			}
			findings, err := auditTable(cmd.Context(), t, target)
			if err != nil {
				return err
			}
			report.Findings = findings
			if err := PrintResult(cmd, report, report.String()); err != nil {
				return err
			}
			return cellsErr
		},
	}
	addReadingFlags(cmd)
	AddJSONFlag(cmd)
	cmd.Flags().StringVar(&target, "target", "", "the column to predict, for the leakage audit")
	return cmd
}

// auditTable returns the findings of the leakage audit. target may be empty.
func auditTable(ctx context.Context, t *table.Table, target string) ([]audit.Finding, error) {
	d := table.NewDataset(t)
	if target != "" {
		c, err := t.Find(target)
		if err != nil {
			return nil, inputErrorf("--target: %w", err)
		}
		d = d.WithRoles(table.Roles{Target: c.Name})
	}
	report, err := audit.Run(ctx, d)
	if err != nil {
		return nil, err
	}
	return report.ListFindings(), nil
}

func listReadingFields() []config.Field { return config.Fields(reflect.TypeFor[file.Options]()) }

func formatFlagName(f config.Field) string { return strings.ReplaceAll(f.Name, "_", "-") }

// addReadingFlags gives a command a flag for each of file.Options.
func addReadingFlags(cmd *cobra.Command) {
	for _, f := range listReadingFields() {
		usage := f.Tag.Get("doc")
		if len(f.Choices()) > 0 {
			usage += " One of " + strings.Join(f.Choices(), ", ") + "."
		}
		if config.MapValue(f.Type) != nil {
			usage += " As a flag: DT=DTC,DT=AC."
		}
		switch f.Type.Kind() {
		case reflect.Slice:
			cmd.Flags().StringSlice(formatFlagName(f), nil, usage)
		case reflect.Bool:
			cmd.Flags().Bool(formatFlagName(f), false, usage)
		default:
			cmd.Flags().String(formatFlagName(f), "", usage)
		}
	}
}

// collectReadingOptions returns the readingFlags that were given, as a config would state them.
func collectReadingOptions(cmd *cobra.Command) *config.Node {
	options := &config.Node{Kind: config.Mapping}
	for _, f := range listReadingFields() {
		flag := cmd.Flags().Lookup(formatFlagName(f))
		if !flag.Changed {
			continue
		}
		value := config.Text(flag.Value.String())
		if items, err := cmd.Flags().GetStringSlice(flag.Name); err == nil {
			value = &config.Node{Kind: config.List}
			for _, item := range items {
				value.Items = append(value.Items, config.Text(item))
			}
			if config.MapValue(f.Type) != nil {
				value = parseListMap(items)
			}
		}
		options = options.With(f.Name, value)
	}
	return options
}

// inspection is what inspect reports.
type inspection struct {
	File string `json:"file"`
	file.Info
	Rows     int             `json:"rows"`
	Columns  []columnSummary `json:"columns"`
	Findings []audit.Finding `json:"findings,omitempty"`
}

type columnSummary struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Unit    string `json:"unit"`
	Missing int    `json:"missing"`
	// Min and Max are numbers, or text for times and infinities, or nil.
	Min any `json:"min"`
	Max any `json:"max"`
	// Distinct counts a text column's values, and Examples holds the first few.
	Distinct   int      `json:"distinct,omitempty"`
	Examples   []string `json:"examples,omitempty"`
	valueRange string
}

func summariseColumn(c *table.Column) columnSummary {
	s := columnSummary{Name: c.Name, Type: c.Kind.String(), Unit: c.Unit}
	lo, hi := -1, -1
	for i, v := range c.Values {
		switch {
		case math.IsNaN(v):
			s.Missing++
		case lo < 0:
			lo, hi = i, i
		case v < c.Values[lo]:
			lo = i
		case v > c.Values[hi]:
			hi = i
		}
	}
	bound := func(i int) any {
		if c.Kind == table.Time || math.IsInf(c.Values[i], 0) {
			return c.String(i)
		}
		return c.Values[i]
	}
	if c.Kind == table.Text {
		s.Distinct, s.Examples = len(c.Levels), c.Levels[:min(len(c.Levels), 8)]
		s.valueRange = runewidth.Truncate(plural.Count(s.Distinct, "value")+": "+strings.Join(s.Examples, ", "), 60, "...")
		if len(s.Examples) < s.Distinct && !strings.HasSuffix(s.valueRange, "...") {
			s.valueRange += ", ..."
		}
	} else if lo >= 0 {
		s.Min, s.Max, s.valueRange = bound(lo), bound(hi), c.String(lo)+" to "+c.String(hi)
	}
	return s
}

func (r inspection) String() string {
	var b strings.Builder
	title := grid.Plain(r.File) + ": " + r.Format
	if r.Files != nil {
		title = plural.Count(len(r.Files), "file")
	}
	fmt.Fprintf(&b, "%s, %s, %s\n", title, plural.Count(r.Rows, "row"), plural.Count(len(r.Columns), "column"))
	for _, f := range r.Facts {
		fmt.Fprintf(&b, "  %s: %s\n", f.Name, grid.Plain(f.Value))
	}
	g := grid.New("column", "type", "unit", "missing", "range")
	for _, c := range r.Columns {
		g.Add(c.Name, c.Type, c.Unit, strconv.Itoa(c.Missing), c.valueRange)
	}
	b.WriteString("\n" + g.WithoutEmptyColumns().String())
	if r.Files != nil {
		b.WriteString("\n" + r.formatFiles())
	}
	for _, finding := range r.Findings {
		b.WriteString(finding.Kind + ": " + grid.Plain(finding.Text) + "\n")
	}
	for _, note := range r.Notes {
		b.WriteString("note: " + grid.Plain(note) + "\n")
	}
	return b.String()
}

// parseListMap groups items of the form KEY=VALUE into a list for each key. An item with
// no key belongs to the key before it.
func parseListMap(items []string) *config.Node {
	mapping, key := &config.Node{Kind: config.Mapping}, ""
	for _, item := range items {
		if before, after, found := strings.Cut(item, "="); found || key == "" {
			key, item = before, cmp.Or(after, before)
		}
		list := cmp.Or(mapping.Get(key), &config.Node{Kind: config.List})
		list.Items = append(list.Items, config.Text(item))
		mapping = mapping.With(key, list)
	}
	return mapping
}

// formatFiles lists each file with the columns that it has, beyond those that all have.
func (r inspection) formatFiles() string {
	fileCounts := map[string]int{}
	for _, f := range r.Files {
		for _, name := range f.Columns {
			fileCounts[name]++
		}
	}
	isCommon := func(name string) bool { return fileCounts[name] == len(r.Files) }
	common := slices.DeleteFunc(slices.Clone(r.Files[0].Columns), func(name string) bool { return !isCommon(name) })
	g := grid.New("file", "well", "format", "rows", "other columns")
	for _, f := range r.Files {
		well := f.Source
		if well == f.Name {
			well = ""
		}
		g.Add(f.Name, well, f.Format, strconv.Itoa(f.Rows), strings.Join(slices.DeleteFunc(slices.Clone(f.Columns), isCommon), ", "))
	}
	return "In every file: " + grid.Plain(cmp.Or(strings.Join(common, ", "), "no column")) + "\n\n" + g.WithoutEmptyColumns().String()
}
