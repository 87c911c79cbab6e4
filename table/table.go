// Package table holds typed columns, and the roles that turn a table into a
// dataset. The file formats are in the packages below it.
package table

import (
	"fmt"
	"strings"
	"sync/atomic"

	"assay/internal/suggest"
)

// Table is a list of columns of equal length, with distinct names.
type Table struct {
	Columns []*Column
}

// New returns a table of the given columns.
func New(columns ...*Column) *Table { return &Table{Columns: columns} }

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Names returns the columns' names, in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// lastPosition is where the last search of a wide table ended. Callers mostly look up names in
// the table's order, so starting there keeps a loop over all columns linear. Names are
// distinct, so the start cannot change a result.
var lastPosition atomic.Int32

// Column returns the column with exactly this name, or nil.
func (t *Table) Column(name string) *Column {
	const minWideColumns = 64
	count, start := len(t.Columns), 0
	if count >= minWideColumns {
		start = int(lastPosition.Load()) % count
	}
	for position := start; position < start+count; position++ {
		j := position
		if j >= count {
			j -= count
		}
		if t.Columns[j].Name != name {
			continue
		}
		if count >= minWideColumns {
			lastPosition.Store(int32(j))
		}
		return t.Columns[j]
	}
	return nil
}

// Find returns the column that a user means by name. Case and surrounding space
// may differ, as long as only one column fits.
func (t *Table) Find(name string) (*Column, error) {
	if c := t.Column(name); c != nil {
		return c, nil
	}
	var found *Column
	for _, c := range t.Columns {
		if !strings.EqualFold(strings.TrimSpace(c.Name), strings.TrimSpace(name)) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("column %q could be %q or %q; spell it as the file does", name, found.Name, c.Name)
		}
		found = c
	}
	if found == nil {
		return nil, fmt.Errorf("no column %q%s", name, suggest.Hint(name, t.Names()))
	}
	return found, nil
}

// Take copies the given rows, in the given order. Row -1 gives missing cells.
func (t *Table) Take(rows []int) *Table {
	out := &Table{Columns: make([]*Column, len(t.Columns))}
	for i, c := range t.Columns {
		out.Columns[i] = c.Take(rows)
	}
	return out
}

// Records returns the header and then each row, as text.
func (t *Table) Records() [][]string {
	records := make([][]string, 1, t.Len()+1)
	records[0] = t.Names()
	for i := range t.Len() {
		row := make([]string, len(t.Columns))
		for j, c := range t.Columns {
			row[j] = c.String(i)
		}
		records = append(records, row)
	}
	return records
}
