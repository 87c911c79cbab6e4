package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
)

// Encode is the inverse of Decode for a part, with every default filled in.
// Options that mean the same give the same tree, wherever they were written: a
// Path keeps its last element only.
func (parts Parts) Encode(options any) *Node {
	return parts.encodeValue(reflect.ValueOf(&options).Elem())
}

func (parts Parts) encodeValue(v reflect.Value) *Node {
	switch v.Kind() {
	case reflect.Interface:
		n := parts.encodeValue(v.Elem())
		if i := slices.IndexFunc(parts, func(p Part) bool { return p.Type == v.Elem().Type().Elem() }); i >= 0 {
			n.Keys, n.Items = slices.Insert(n.Keys, 0, Text(useKey)), slices.Insert(n.Items, 0, Text(parts[i].Name))
		}
		return n
	case reflect.Pointer:
		if n, ok := v.Interface().(*Node); ok {
			return n
		}
		return parts.encodeValue(v.Elem())
	case reflect.Struct:
		n := &Node{Kind: Mapping}
		for _, f := range Fields(v.Type()) {
			if value := v.FieldByIndex(f.index); f.Variants() != nil && !value.IsNil() {
				variant := parts.encodeValue(value.Elem())
				n.Keys = slices.Concat(n.Keys, []*Node{Text(f.Name)}, variant.Keys)
				n.Items = slices.Concat(n.Items, []*Node{Text(findVariantName(f.Type, value.Elem().Type()))}, variant.Items)
			} else if !value.IsZero() || f.def != nil || f.Required() {
				if f.Tag.Get("compact") != "" && value.Len() == 1 {
					value = value.Index(0)
				}
				n.Keys, n.Items = append(n.Keys, Text(f.Name)), append(n.Items, parts.encodeValue(value))
			}
		}
		return n
	case reflect.Slice:
		n := &Node{Kind: List}
		if MapValue(v.Type()) != nil {
			n.Kind = Mapping
		}
		for i := range v.Len() {
			item := v.Index(i)
			if n.Kind == Mapping {
				n.Keys, item = append(n.Keys, Text(item.Field(0).String())), item.Field(1)
			}
			n.Items = append(n.Items, parts.encodeValue(item))
		}
		return n
	case reflect.String:
		if path, ok := v.Interface().(Path); ok {
			return &Node{Kind: Scalar, Text: filepath.Base(string(path)), Quoted: true}
		}
		return &Node{Kind: Scalar, Text: v.String(), Quoted: true}
	case reflect.Bool:
		return Text(strconv.FormatBool(v.Bool()))
	case reflect.Float64:
		return Number(v.Float())
	default:
		return Text(strconv.FormatInt(v.Int(), 10))
	}
}

// Number returns a Scalar that decodes to exactly v.
func Number(v float64) *Node { return Text(strconv.FormatFloat(v, 'g', -1, 64)) }
