package dlis

import (
	"bytes"
	"math"
	"slices"
)

// The roles of a component, in the top three bits of its descriptor.
const (
	absentRole = iota
	attributeRole
	invariantRole
	objectRole
	_
	redundantSetRole
	replacementSetRole
	setRole
)

// The bits of an attribute's descriptor that say which characteristics follow.
const (
	labelBit = 0x10 >> iota
	countBit
	codeBit
	unitsBit
	valueBit
)

// The bits of a set's descriptor.
const setTypeBit, setNameBit = 0x10, 0x08

// usedSetTypes are the sets that are parsed. The others describe tools and processing.
var usedSetTypes = []string{"FILE-HEADER", "ORIGIN", "CHANNEL", "FRAME", "PARAMETER"}

// attribute holds count values, still encoded. The zero attribute is absent.
type attribute struct {
	count   int
	code    code
	units   string
	encoded []byte
}

// firstText returns the first value as text, or "".
func (a attribute) firstText() string {
	if len(a.encoded) == 0 {
		return ""
	}
	return (&decoder{rest: a.encoded}).readText(a.code)
}

// firstNumber returns the first value, or NaN.
func (a attribute) firstNumber() float64 {
	if len(a.encoded) == 0 || a.code.isText() {
		return math.NaN()
	}
	v, _ := (&decoder{rest: a.encoded}).readNumber(a.code)
	return v
}

// template holds the labels and default values of a set's attributes.
type template struct {
	positions  map[string]int
	defaults   []attribute
	invariants map[string]attribute
}

type object struct {
	name     objectName
	template *template
	// attributes overrides the first defaults of the template.
	attributes []attribute
}

func (o object) findAttribute(label string) attribute {
	if o.template == nil {
		return attribute{}
	}
	position, ok := o.template.positions[label]
	switch {
	case !ok:
		return o.template.invariants[label]
	case position < len(o.attributes):
		return o.attributes[position]
	}
	return o.template.defaults[position]
}

// parseSet parses an explicitly formatted record. It returns no objects for a set that is
// not used or is a redundant copy. componentBudget is decreased by each component.
func parseSet(rec record, componentBudget *int) (setType string, objects []object, err error) {
	if len(rec.body) == 0 {
		return "", nil, nil
	}
	d := &decoder{rest: rec.body}
	descriptor := d.readByte()
	if descriptor>>5 < redundantSetRole || descriptor&setTypeBit == 0 {
		return "", nil, newCorruptError(rec.offset, "expected a set, got descriptor %#02x", descriptor)
	}
	setType = d.readIdentifier()
	if descriptor>>5 == redundantSetRole || !slices.Contains(usedSetTypes, setType) {
		return "", nil, nil
	}
	if descriptor&setNameBit != 0 {
		d.readIdentifier()
	}
	d.rest = bytes.Clone(d.rest) // The attributes outlive the record.
	t := &template{positions: map[string]int{}, invariants: map[string]attribute{}}
	for len(d.rest) > 0 {
		*componentBudget--
		if *componentBudget < 0 {
			return "", nil, errTooManyComponents
		}
		descriptor := d.readByte()
		role := descriptor >> 5
		switch {
		case role == objectRole:
			objects = append(objects, object{name: d.readObjectName(), template: t})
		case role > objectRole:
			return "", nil, newCorruptError(rec.offset, "the %s set has a component with descriptor %#02x", setType, descriptor)
		case objects == nil:
			label, a := d.readAttribute(descriptor, attribute{count: 1, code: ident})
			if role == invariantRole {
				t.invariants[label] = a
			} else {
				t.positions[label], t.defaults = len(t.defaults), append(t.defaults, a)
			}
		default:
			o := &objects[len(objects)-1]
			if len(o.attributes) == len(t.defaults) {
				return "", nil, newCorruptError(rec.offset, "%s %q has more than the %d attributes of its template", setType, o.name.identifier, len(t.defaults))
			}
			var a attribute
			if role != absentRole {
				_, a = d.readAttribute(descriptor, t.defaults[len(o.attributes)])
			}
			o.attributes = append(o.attributes, a)
		}
	}
	if d.failed {
		return "", nil, newCorruptError(rec.offset, "the %s set has an invalid or incomplete value", setType)
	}
	return setType, objects, nil
}

// readAttribute reads the characteristics that descriptor lists, and takes the others from a.
func (d *decoder) readAttribute(descriptor byte, a attribute) (label string, _ attribute) {
	if descriptor&labelBit != 0 {
		label = d.readIdentifier()
	}
	if descriptor&countBit != 0 {
		a.count = d.readVariableInt()
	}
	if descriptor&codeBit != 0 {
		inherited := a.code
		a.code = code(d.readByte())
		if a.code != inherited {
			a.encoded = nil
		}
	}
	if descriptor&unitsBit != 0 {
		a.units = d.readIdentifier()
	}
	if descriptor&valueBit != 0 || a.count == 0 {
		start := d.rest
		for i := 0; i < a.count && !d.failed; i++ {
			d.skipValue(a.code)
		}
		a.encoded = start[:len(start)-len(d.rest)]
	}
	return label, a
}

// firstInteger returns the first value as a non-negative integer, or 0.
func (a attribute) firstInteger() int { return clampInteger(a.firstNumber()) }

func clampInteger(v float64) int {
	if v >= 0 {
		return int(min(v, math.MaxInt32))
	}
	return 0
}
