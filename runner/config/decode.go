package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"assay/internal/suggest"
)

// Checker is a struct of options with rules that tags cannot state. Check runs
// once its options have been decoded without error. It must not change them.
type Checker interface {
	Check() error
}

var nodeType = reflect.TypeFor[*Node]()

// Decode stores n in the value that out points to, as Field describes, and
// returns every error that it finds. Messages name options from label onwards.
// The keys in handled belong to the caller: they are skipped, but offered as suggestions.
func (parts Parts) Decode(n *Node, out any, label string, handled ...string) error {
	d := decoder{parts: parts}
	d.decodeValue(n, reflect.ValueOf(out).Elem(), "", label, handled)
	return errors.Join(d.errs...)
}

type decoder struct {
	parts Parts
	errs  []error
}

func (d *decoder) addError(n *Node, path string, err error) {
	d.errs = append(d.errs, n.Locate(path, err))
}

func (d *decoder) expectKind(n *Node, kind Kind, path string) bool {
	if n.Kind != kind {
		d.addError(n, path, fmt.Errorf("expected %s, but found %s", kind, n.Kind))
	}
	return n.Kind == kind
}

func (d *decoder) decodeValue(n *Node, v reflect.Value, tag reflect.StructTag, path string, handled []string) {
	switch t := v.Type(); {
	case len(d.errs) >= MaxErrors:
	case t == nodeType:
		v.Set(reflect.ValueOf(n))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.decodeValue(n, v.Elem(), tag, path, handled)
	case t.Kind() == reflect.Interface:
		d.decodePart(n, v, path, handled)
	case t.Kind() == reflect.Struct:
		if shorthand, ok := ShorthandField(t); ok && n.Kind == Scalar {
			n = (&Node{Kind: Mapping, Pos: n.Pos}).With(shorthand.Name, n)
		}
		if d.expectKind(n, Mapping, path) {
			d.decodeOptions(n, v, path, handled)
		}
	case MapValue(t) != nil:
		if !d.expectKind(n, Mapping, path) {
			return
		}
		for i, k := range n.Keys {
			if n.Items[i].Kind != Null {
				entry := reflect.New(t.Elem()).Elem()
				entry.Field(0).SetString(k.Text)
				d.decodeValue(n.Items[i], entry.Field(1), tag, joinPath(path, k.Text), nil)
				v.Set(reflect.Append(v, entry))
			}
		}
	case t.Kind() == reflect.Slice:
		items := n.Items
		if n.Kind != List { // One value stands for a list of one.
			items = []*Node{n}
		}
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			at := path
			if item.Kind > Scalar {
				at = joinPath(path, strconv.Itoa(i))
			}
			d.decodeValue(item, v.Index(i), tag, at, nil)
		}
	case n.Kind == List && len(n.Items) == 1 && ((Field{Tag: tag}).OthersOption() != "" || (Field{Tag: tag}).ListsHorizons()):
		d.decodeValue(n.Items[0], v, tag, path, nil)
	case n.Kind == Null && t.Kind() == reflect.String: // A name in a list.
		v.SetString(n.Text)
	case d.expectKind(n, Scalar, path):
		if err := decodeScalar(n, v, tag); err != nil {
			d.addError(n, path, err)
		}
	}
}

// decodePart decodes `{use: name, ...}`, or the name alone, into an interface.
func (d *decoder) decodePart(n *Node, v reflect.Value, path string, handled []string) {
	if n.Kind == Scalar {
		n = (&Node{Kind: Mapping, Pos: n.Pos}).With(useKey, n)
	}
	if !d.expectKind(n, Mapping, path) {
		return
	}
	candidates, use := d.parts.Implementing(v.Type()), n.Get(useKey)
	if use == nil {
		d.addError(n, path, errors.New("`use` is missing: it names what to run, as in {use: "+candidates[0].Name+"}"))
		return
	}
	i := slices.Index(candidates.Names(), use.Text)
	if i < 0 {
		problem := "unknown %q"
		if slices.Contains(d.parts.Names(), use.Text) {
			problem = "%q cannot be used here"
		}
		d.addError(use, joinPath(path, useKey), fmt.Errorf(problem+"%s", use.String(), suggest.Hint(use.Text, candidates.Names())))
		return
	}
	options := reflect.New(candidates[i].Type)
	d.decodeOptions(n, options.Elem(), path, append(slices.Clip(handled), useKey))
	v.Set(options)
}

func (d *decoder) decodeOptions(n *Node, v reflect.Value, path string, handled []string) {
	before, fields := len(d.errs), Fields(v.Type())
	names := make([]string, 0, len(fields)+len(handled))
	for _, f := range fields {
		names = append(names, f.Name)
	}
	names = append(names, handled...)
	hasVariants := slices.ContainsFunc(fields, func(f Field) bool { return f.Variants() != nil }) // The variant checks the keys.
	for _, k := range n.Keys {
		if len(d.errs) < MaxErrors && !hasVariants && !slices.Contains(names, k.Text) {
			d.addError(k, path, fmt.Errorf("unknown option %q%s", k.Text, suggest.Hint(k.Text, names)))
		}
	}
	for _, f := range fields {
		value := n.Get(f.Name)
		if value == nil {
			value = f.def
		}
		if value != nil && f.Variants() != nil {
			d.decodeVariant(n, f, v.FieldByIndex(f.index), path, names)
		} else if value != nil {
			d.decodeValue(value, v.FieldByIndex(f.index), f.Tag, joinPath(path, f.Name), nil)
		} else if f.Required() {
			d.addError(n, path, fmt.Errorf("`%s` is missing", f.Name))
		}
	}
	if checker, ok := v.Addr().Interface().(Checker); ok && len(d.errs) == before && before < MaxErrors {
		if err := checker.Check(); err != nil {
			d.addError(n, path, err)
		}
	}
}

func checkChoice(text string, choices []string) error {
	if len(choices) == 0 || slices.Contains(choices, text) {
		return nil
	}
	return fmt.Errorf("unknown value %q%s", text, suggest.Hint(text, choices))
}

// DecodeText is Decode for options in YAML. source names the text in errors.
func (parts Parts) DecodeText(text, source string, out any) error {
	n, err := ParseValue(text, &Source{Name: source})
	if err != nil {
		return err
	}
	return parts.Decode(n, out, "")
}
