package table

import (
	"maps"
	"testing"
)

func TestOffsetsComposeThroughDerivedColumns(t *testing.T) {
	derive := func(name string, extent Extent, from ...string) Derived {
		return Derived{Column: Numbers(name, nil), From: from, Extent: extent}
	}
	lagged := NewDataset(New(Numbers("y", nil), Numbers("rain", nil))).With(derive("lag", Extent{-7, -7}, "y"))
	d := lagged.With(derive("mean", Extent{-2, 1}, "lag"), derive("sum", Extent{}, "mean", "rain"), derive("sum", Extent{}, "sum"))
	expected := map[string]Extent{"y": {-9, -6}, "lag": {-9, -6}, "mean": {-9, -6}, "rain": {}, "sum": {-9, 0}}
	if actual := d.Offsets.BySource["sum"]; !maps.Equal(actual, expected) {
		t.Errorf("offsets are %v, expected %v", actual, expected)
	}
	if actual := d.Offsets.Extent("lag", "mean", "rain"); actual != (Extent{-9, 0}) || len(lagged.Offsets.BySource) != 1 {
		t.Errorf("the extent is %v, and the input has offsets %v", actual, lagged.Offsets.BySource)
	}
	if actual := d.With(derive("lag", Extent{}, "rain")).Offsets.Extent("lag"); actual != (Extent{}) {
		t.Errorf("a replaced column keeps the extent %v", actual)
	}
}
