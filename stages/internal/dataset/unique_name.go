package dataset

import (
	"strconv"

	"assay/table"
)

// UniqueName returns name, or else the first of name_2, name_3, ... that is not taken.
func UniqueName(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	return candidate
}

// UniqueColumnName is UniqueName among the columns of tables.
func UniqueColumnName(name string, tables ...*table.Table) string {
	return UniqueName(name, func(name string) bool {
		for _, t := range tables {
			if t.Column(name) != nil {
				return true
			}
		}
		return false
	})
}

// AvoidNameCollisions returns a user's columns, renamed where they collide with a stage's own.
// The stage's names are what readers of the table rely on, so those stay.
func AvoidNameCollisions(own []*table.Column, columns ...*table.Column) []*table.Column {
	reserved, renamed := table.New(own...), table.New(append([]*table.Column(nil), columns...)...)
	for i, c := range columns {
		if reserved.Column(c.Name) != nil {
			renamed.Columns[i] = c.Renamed(UniqueColumnName(c.Name, reserved, renamed))
		}
	}
	return renamed.Columns
}
