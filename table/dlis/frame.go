package dlis

import (
	"fmt"
	"math"
	"slices"

	"assay/table"
)

// conventionalAbsentValue marks an absent value in practice. RP66 version 1 defines none.
const conventionalAbsentValue = -999.25

// channel decodes one slot of a frame into its columns.
type channel struct {
	code         code
	elementCount int
	absentValues []float64
	// columns is nil for a channel that is skipped.
	columns []*table.Cells
}

// defineChannels adds the columns of a frame to raw, and returns its channels in order.
func defineChannels(raw *table.Raw, f *frame) ([]channel, error) {
	list := f.findAttribute("CHANNELS")
	if list.code != obname || len(list.encoded) == 0 {
		return nil, table.Errorf("frame %q lists no channels", f.label)
	}
	if err := table.CheckSize(0, list.count); err != nil {
		return nil, err
	}
	channels, names := make([]channel, list.count), &decoder{rest: list.encoded}
	var skipped []string
	for i := range channels {
		name := names.readObjectName()
		definition, ok := f.file.channels[name]
		if !ok {
			return nil, table.Errorf("frame %q lists channel %q, whose definition is missing or encrypted", f.label, name.identifier)
		}
		c := &channels[i]
		c.code, c.elementCount = code(definition.findAttribute("REPRESENTATION-CODE").firstInteger()), countElements(definition)
		if !c.code.isValid() {
			return nil, table.Errorf("channel %q has representation code %d, expected 1 to %d", name.identifier, c.code, units)
		}
		if i > 0 || f.findAttribute("INDEX-TYPE").firstText() == "" {
			c.absentValues = listAbsentValues(c.code, definition, f)
		}
		// Waveforms and images must not crowd out the channels after them.
		if reserved := len(channels) - i - 1; c.elementCount > 1 && len(raw.Columns)+c.countColumns()+reserved > table.MaxColumns {
			skipped = append(skipped, name.identifier)
			continue
		}
		unit := definition.findAttribute("UNITS").firstText()
		c.columns = c.newColumns(name.identifier, unit)
		raw.Columns = append(raw.Columns, c.columns...)
		raw.Header.Curves = append(raw.Header.Curves, table.HeaderItem{Mnemonic: name.identifier, Unit: unit, Description: definition.findAttribute("LONG-NAME").firstText()})
	}
	if skipped != nil {
		raw.Notes = append(raw.Notes, fmt.Sprintf("%d array channels, from %s on, are left out, since they would exceed the limit of %d columns.", len(skipped), skipped[0], table.MaxColumns))
	}
	return channels, nil
}

// countElements returns the product of a channel's dimensions, up to table.MaxCells.
func countElements(definition object) int {
	const maxRank = 32
	dimension, count := definition.findAttribute("DIMENSION"), 1
	d := &decoder{rest: dimension.encoded}
	for i := 0; i < min(dimension.count, maxRank) && len(d.rest) > 0; i++ {
		length, _ := d.readNumber(dimension.code)
		count = min(count*clampInteger(length), table.MaxCells)
	}
	return count
}

// listAbsentValues returns the conventional marker, and those that producers declare.
func listAbsentValues(c code, definition object, f *frame) []float64 {
	values := []float64{conventionalAbsentValue}
	if c == snorm || c == slong {
		values[0] = math.Trunc(conventionalAbsentValue)
	}
	return append(values, definition.findAttribute("ABSENT-VALUE").firstNumber(), f.findAttribute("ABSENT-VALUE").firstNumber(),
		f.file.parameters["ABSV"].findAttribute("VALUES").firstNumber())
}

func (c *channel) listSuffixes() []string {
	if c.code.isComplex() {
		return []string{"_re", "_im"}
	}
	return []string{""}
}

func (c *channel) countColumns() int { return c.elementCount * len(c.listSuffixes()) }

func (c *channel) newColumns(name, unit string) (columns []*table.Cells) {
	kind := table.Number
	if c.code.isText() {
		kind = table.Text
	} else if c.code == dtime {
		kind = table.Time
	}
	for k := range c.elementCount {
		for _, suffix := range c.listSuffixes() {
			if c.elementCount > 1 {
				suffix = fmt.Sprintf("[%d]%s", k+1, suffix)
			}
			columns = append(columns, &table.Cells{Name: name + suffix, Unit: unit, Kind: kind})
		}
	}
	return columns
}

// readSlot appends the channel's values in one frame to its columns.
func (c *channel) readSlot(d *decoder) {
	for k := 0; k < c.elementCount && !d.failed; k++ {
		switch {
		case c.columns == nil:
			d.skipValue(c.code)
		case c.code.isText():
			c.columns[k].AddText([]byte(d.readText(c.code)))
		case c.code.isComplex():
			v, imaginary := d.readNumber(c.code)
			c.appendNumber(2*k, v)
			c.appendNumber(2*k+1, imaginary)
		default:
			v, _ := d.readNumber(c.code)
			c.appendNumber(k, v)
		}
	}
}

func (c *channel) appendNumber(column int, v float64) {
	if slices.Contains(c.absentValues, v) {
		v = math.NaN()
	}
	c.columns[column].AddNumber(v, 0)
}
