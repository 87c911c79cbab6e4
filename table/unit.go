package table

import "assay/table/unit"

// ConvertUnit returns the column in another unit, and whether any conversion was needed
// beyond a change of spelling. The column is returned as it is if either unit is not
// stated, or if it does not hold numbers.
func (c *Column) ConvertUnit(to string) (out *Column, converted bool, err error) {
	if c.Kind != Number || c.Unit == to || !unit.IsStated(c.Unit) || !unit.IsStated(to) {
		return c, false, nil
	}
	conversion, err := unit.FindConversion(c.Unit, to)
	if err != nil && !c.AllMissing() {
		return nil, false, err
	}
	out = new(*c)
	out.Unit = to
	if conversion.IsIdentity() {
		return out, false, nil
	}
	out.Values, out.Styles = make([]float64, c.Len()), nil
	for i, v := range c.Values {
		out.Values[i] = conversion.Apply(v)
	}
	return out, true, nil
}
