package model

import (
	"assay/runner/stage"
	"assay/table"
)

func init() { stage.RegisterFitted[columnAdapter]("column-adapter") }

// columnAdapter gives a branch's columns the names and units that stacking gave them.
type columnAdapter struct {
	Columns []adaptedColumn `cbor:"Columns"`
}

type adaptedColumn struct {
	From string `cbor:"From"`
	Name string `cbor:"Name"`
	Unit string `cbor:"Unit"`
}

func (*columnAdapter) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

func (a *columnAdapter) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	var adapted []table.Derived
	for _, column := range a.Columns {
		converted, _, err := d.Column(column.From).ConvertUnit(column.Unit)
		if err != nil {
			return nil, err
		}
		adapted = append(adapted, table.Derived{Column: converted.Renamed(column.Name)})
	}
	return d.With(adapted...), nil
}
