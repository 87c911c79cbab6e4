package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/hugepage"
	"assay/internal/option"
	"assay/internal/par"
	"assay/table"
	"assay/table/internal/clean"
	"assay/table/unit"
)

// applyAliases gives each common name to the first of its aliases that raw has, unless
// raw has a column of that name already.
func applyAliases(raw *table.Raw, aliases option.Map[[]string]) {
	for _, entry := range aliases {
		for _, name := range append([]string{entry.Key}, entry.Value...) {
			j := slices.IndexFunc(raw.Columns, func(c *table.Cells) bool { return c.Name == name })
			if j < 0 {
				j = slices.IndexFunc(raw.Columns, func(c *table.Cells) bool { return table.ContainsName(c.Name, name) })
			}
			if j >= 0 {
				raw.Columns[j].Name = entry.Key
				break
			}
		}
	}
}

// stacker makes one table of the parts' tables.
type stacker struct {
	parts   []*part
	options *Options
	notes   []string
}

// stackedColumn is a column of the result, and its piece in each part, or nil.
type stackedColumn struct {
	*table.Column
	pieces []*table.Column
	notes  []string
}

func (s *stacker) stackParts(ctx context.Context) (*table.Table, error) {
	t := s.parts[0].table
	if len(s.parts) > 1 {
		var err error
		if t, err = s.stackColumns(ctx); err != nil {
			return nil, err
		}
	}
	notes := make([][]string, len(t.Columns))
	err := par.For(ctx, len(t.Columns), func(_, j int) error {
		if note := clean.ClearCodes(t.Columns[j], &s.options.Rules); note != "" {
			notes[j] = append(notes[j], note)
		}
		notes[j] = append(notes[j], clean.MergeSpellings(t.Columns[j], &s.options.Rules)...)
		return nil
	})
	s.notes = append(s.notes, slices.Concat(notes...)...)
	return t, cmp.Or(err, s.addSource(t))
}

func (s *stacker) stackColumns(ctx context.Context) (*table.Table, error) {
	columns, err := s.alignColumns()
	if err != nil {
		return nil, err
	}
	lengths, rowCount := make([]int, len(s.parts)), 0
	for i, p := range s.parts {
		lengths[i], rowCount = p.table.Len(), rowCount+p.table.Len()
	}
	if err := table.CheckSize(rowCount, len(columns)); err != nil {
		return nil, err
	}
	errs, values := make([]error, len(columns)), hugepage.MakeSlice[float64](rowCount*len(columns))
	err = par.For(ctx, len(columns), func(_, j int) error {
		c := columns[j]
		c.Values = values[j*rowCount : j*rowCount : (j+1)*rowCount]
		errs[j] = cmp.Or(s.unifyKinds(c), s.unifyUnits(c))
		if errs[j] == nil {
			table.StackInto(c.Column, c.pieces, lengths)
		}
		return nil
	})
	t := table.New()
	var partial []string
	for _, c := range columns {
		t.Columns, s.notes = append(t.Columns, c.Column), append(s.notes, c.notes...)
		if slices.Contains(c.pieces, nil) {
			partial = append(partial, c.Name)
		}
	}
	if partial != nil {
		s.notes = append(s.notes, fmt.Sprintf("Some files lack %s, so their rows have missing values there. `aliases` unites columns that differ only in name.", formatNames(partial)))
	}
	return t, cmp.Or(err, errors.Join(errs...))
}

// alignColumns matches the parts' columns by name, ignoring case where that is unambiguous.
func (s *stacker) alignColumns() ([]*stackedColumn, error) {
	var columns []*stackedColumn
	byName, byFoldedName := map[string]*stackedColumn{}, map[string]*stackedColumn{}
	for i, p := range s.parts {
		sharesColumn := i == 0
		for _, piece := range p.table.Columns {
			c, folded := byName[piece.Name], strings.ToLower(piece.Name)
			if similar := byFoldedName[folded]; c == nil && similar != nil && similar.pieces[i] == nil && p.table.Column(similar.Name) == nil {
				c, piece.Name = similar, similar.Name
			}
			if c != nil {
				sharesColumn = true
			} else {
				c = &stackedColumn{Column: &table.Column{Name: piece.Name}, pieces: make([]*table.Column, len(s.parts))}
				columns, byName[c.Name], byFoldedName[folded] = append(columns, c), c, cmp.Or(byFoldedName[folded], c)
			}
			c.pieces[i] = piece
		}
		if !sharesColumn {
			return nil, table.Errorf("%s shares no column with the files before it, such as %s: it has %s; leave it out with a glob, or unite the names with `aliases`",
				p.label, s.parts[0].label, formatNames(p.table.Names()))
		}
		if err := table.CheckSize(len(s.parts), len(columns)); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// unifyKinds sets the column's kind. Where the files disagree, it becomes text, which is
// an error unless the column is lenient.
func (s *stacker) unifyKinds(c *stackedColumn) error {
	first := -1
	for i, piece := range c.pieces {
		switch {
		case piece == nil || piece.AllMissing():
		case first < 0:
			first, c.Kind = i, piece.Kind
		case piece.Kind != c.Kind:
			conflict := fmt.Sprintf("holds %s in %s but %s in %s", c.Kind, s.parts[first].label, piece.Kind, s.parts[i].label)
			c.Kind = table.Text
			if lenient := s.options.Lenient; lenient != nil && lenient(c.Name) {
				c.notes = append(c.notes, s.options.DescribeText("Column %q is read as text, because it %s.", c.Name, conflict))
			} else if s.parts[first].err == nil && s.parts[i].err == nil { // Otherwise that error names the cell.
				return table.Errorf("column %q %s; list it under `text`, `numbers`, `dates` or `drop`", c.Name, conflict)
			}
			return nil
		}
	}
	return nil
}

// unifyUnits converts the pieces to the first stated unit.
func (s *stacker) unifyUnits(c *stackedColumn) error {
	first := slices.IndexFunc(c.pieces, func(piece *table.Column) bool {
		return piece != nil && unit.IsStated(piece.Unit) && !piece.AllMissing()
	})
	if first < 0 {
		c.Unit = cmp.Or(c.pieces...).Unit
		return nil
	}
	c.Unit = c.pieces[first].Unit
	var converted []string
	for i, piece := range c.pieces {
		if piece == nil {
			continue
		}
		if piece.Unit != c.Unit { // Converted, a code would no longer be recognized.
			if note := clean.ClearCodes(piece, &s.options.Rules); note != "" {
				c.notes = append(c.notes, s.parts[i].label+": "+note)
			}
		}
		result, changed, err := piece.ConvertUnit(c.Unit)
		if err != nil {
			conflict := fmt.Sprintf("is in %s in %s but in %s in %s", c.Unit, s.parts[first].label, piece.Unit, s.parts[i].label)
			if lenient := s.options.Lenient; lenient == nil || !lenient(c.Name) {
				return table.Errorf("column %q %s: %w; list it under `drop`, or load the files in separate stages and convert one with derive", c.Name, conflict, err)
			}
			c.Kind, c.Unit = table.Text, ""
			c.notes = append(c.notes, s.options.DescribeText("Column %q is read as text, because it %s.", c.Name, conflict))
			return nil
		}
		if changed {
			c.pieces[i], converted = result, append(converted, fmt.Sprintf("%s in %s", piece.Unit, s.parts[i].label))
		}
	}
	if converted != nil {
		c.notes = append(c.notes, fmt.Sprintf("%s was converted to %s from %s.", c.Name, c.Unit, formatNames(converted)))
	}
	return nil
}

// addSource appends the `source` column.
func (s *stacker) addSource(t *table.Table) error {
	name := s.options.Source
	if name == "" {
		return nil
	}
	if existing, err := t.Find(name); err == nil {
		if s.options.Trained != nil { // New data may name their wells themselves.
			return nil
		}
		return table.Errorf("`source` is %q, but the data have a column %q already; choose another name", name, existing.Name)
	}
	sources := make([]string, len(s.parts))
	for i, p := range s.parts {
		sources[i] = p.getSource()
	}
	c := table.Strings(name, sources)
	codes := c.Values
	c.Values = make([]float64, 0, t.Len())
	for i, p := range s.parts {
		for range p.table.Len() {
			c.Values = append(c.Values, codes[i])
		}
	}
	t.Columns = append(t.Columns, c)
	return nil
}
