package table

import (
	"slices"
	"strings"
)

// Index finds the columns of a wide table by name in constant time.
type Index struct {
	table Table
	// positions and folded are nil up to maxScannedColumns.
	positions map[string]int
	// folded maps a name in lower case to its column's position, or to -1 if several share it.
	folded map[string]int
}

// maxScannedColumns is the width up to which scanning the names costs less than building maps.
const maxScannedColumns = 16

// NewIndex indexes t's columns. It does not follow later changes to t.
func NewIndex(t *Table) *Index {
	index := &Index{}
	index.table.Columns = slices.Grow(index.table.Columns, len(t.Columns))
	for _, c := range t.Columns {
		index.Set(c)
	}
	return index
}

func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Set adds c, in place of any column that has its name.
func (x *Index) Set(c *Column) {
	if position := x.findPosition(c.Name); position >= 0 {
		x.table.Columns[position] = c
		return
	}
	x.table.Columns = append(x.table.Columns, c)
	if len(x.table.Columns) <= maxScannedColumns {
		return
	}
	if x.positions == nil {
		x.positions, x.folded = make(map[string]int, cap(x.table.Columns)), make(map[string]int, cap(x.table.Columns))
	}
	for position := len(x.positions); position < len(x.table.Columns); position++ {
		x.addName(x.table.Columns[position].Name, position)
	}
}

// findPosition returns -1 if no column has the name.
func (x *Index) findPosition(name string) int {
	if x.positions == nil {
		return slices.IndexFunc(x.table.Columns, func(c *Column) bool { return c.Name == name })
	}
	if position, ok := x.positions[name]; ok {
		return position
	}
	return -1
}

func (x *Index) addName(name string, position int) {
	key := foldName(name)
	x.positions[name] = position
	if _, ok := x.folded[key]; ok {
		position = -1
	}
	x.folded[key] = position
}

// Column is Table.Column.
func (x *Index) Column(name string) *Column {
	if position := x.findPosition(name); position >= 0 {
		return x.table.Columns[position]
	}
	return nil
}

// Find is Table.Find.
func (x *Index) Find(name string) (*Column, error) {
	if c := x.Column(name); c != nil {
		return c, nil
	}
	if position, ok := x.folded[foldName(name)]; ok && position >= 0 {
		return x.table.Columns[position], nil
	}
	return x.table.Find(name)
}

// Names is Table.Names.
func (x *Index) Names() []string { return x.table.Names() }
