package config

import (
	"reflect"
	"strconv"
	"sync"

	"assay/internal/option"
)

// Field is an option: an exported struct field with an `opt` tag. The fields of
// an embedded struct count as its parent's. The other tags are all optional:
//
//	doc:"..."       what the option does
//	default:"..."   its value when absent, in YAML
//	required:"yes"  it may not be absent
//	compact:"yes"   a list of one value is encoded as that value
//	oneof:"a b"     the values that a text, or each text in a list, may have; see RegisterChoices
//	shorthand:"yes" a single value in place of the struct's mapping sets this option
//	others:"name"   a text may be a list of targets; each cell gets one, and this option the rest
//	min, max, above, below: bounds on a number, or on each in a list
//
// A field may be a bool, an integer, a float64, a string, a Path, a *Node, a
// struct of options, a Map, an interface that Parts or Variants implement, or a slice of or
// pointer to any of these. A pointer is nil when the option is absent.
type Field struct {
	Name  string
	Type  reflect.Type
	Tag   reflect.StructTag
	index []int
	def   *Node
}

// Choices returns the values that the option may have, if they are limited.
func (f Field) Choices() []string {
	if f.Variants() != nil {
		return listVariantNames(f.Variants())
	}
	return expandChoices(f.Tag.Get("oneof"))
}

// OthersOption returns the option that receives the other targets, if this one may list several.
func (f Field) OthersOption() string { return f.Tag.Get("others") }

// ListsHorizons reports whether a list in place of the option's integer makes the axis of horizons.
func (f Field) ListsHorizons() bool { return f.Tag.Get("axis") == "horizon" }

// Required reports whether the option must be given.
func (f Field) Required() bool { return f.Tag.Get("required") != "" }

// Default returns the option's value when it is absent, or nil.
func (f Field) Default() *Node { return f.def }

var fieldCache sync.Map // reflect.Type to []Field

// Fields lists the options of a struct type.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		name := f.Tag.Get("opt")
		if name == "" {
			continue
		}
		field := Field{Name: name, Type: f.Type, Tag: f.Tag, index: f.Index}
		if text, ok := f.Tag.Lookup("default"); ok {
			var err error
			if field.def, err = ParseValue(text, &Source{Name: "the default of " + name}); err != nil {
				panic(err)
			}
		}
		fields = append(fields, field)
	}
	fieldCache.Store(t, fields)
	return fields
}

// ShorthandField returns the option of a struct type that has the shorthand tag.
func ShorthandField(t reflect.Type) (Field, bool) {
	for _, f := range Fields(t) {
		if f.Tag.Get("shorthand") != "" {
			return f, true
		}
	}
	return Field{}, false
}

// Path is an option that names a file. It is decoded to an absolute path.
type Path string

// Map is an option that maps names to values, and keeps their order.
type Map[T any] = option.Map[T]

// Entry is a name in a Map, and its value.
type Entry[T any] = option.Entry[T]

// MapValue returns the type of the values if t is a Map, else nil.
func MapValue(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Slice || !t.Implements(reflect.TypeFor[interface{ IsMap() }]()) {
		return nil
	}
	return t.Elem().Field(1).Type
}

// useKey names the Part that a mapping describes.
const useKey = "use"

// Part is a struct of options that a config picks with `use: name`.
type Part struct {
	Name string
	Type reflect.Type
}

// Parts is a catalogue of parts.
type Parts []Part

// Implementing returns the parts whose pointers implement an interface type.
func (parts Parts) Implementing(iface reflect.Type) Parts {
	var matches Parts
	for _, p := range parts {
		if reflect.PointerTo(p.Type).Implements(iface) {
			matches = append(matches, p)
		}
	}
	return matches
}

// Names returns the parts' names.
func (parts Parts) Names() []string {
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.Name
	}
	return names
}

// Walk calls visit with a pointer to options, and with one to each option and
// embedded struct within them at any depth, along with its path.
func Walk(options any, visit func(path string, pointer any)) {
	walkValue(reflect.ValueOf(options), "", visit)
}

type walkedField struct {
	index     int
	name      string
	fieldType reflect.Type
}

// walkedFields caches listWalkedFields by type, since every trial walks its stages' options.
var walkedFields sync.Map

// listWalkedFields returns a struct's options and embedded structs.
func listWalkedFields(t reflect.Type) (fields []walkedField) {
	if cached, ok := walkedFields.Load(t); ok {
		return cached.([]walkedField)
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if name := f.Tag.Get("opt"); f.IsExported() && (name != "" || f.Anonymous) {
			fields = append(fields, walkedField{i, name, f.Type})
		}
	}
	walkedFields.Store(t, fields)
	return fields
}

func walkValue(v reflect.Value, path string, visit func(string, any)) {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		if v.IsNil() || v.Type() == nodeType {
			return
		}
		v = v.Elem()
	}
	visit(path, v.Addr().Interface())
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range listWalkedFields(v.Type()) {
			name := f.name
			if variants[f.fieldType] != nil { // A variant's options are in its parent's mapping.
				name = ""
			}
			walkValue(v.Field(f.index), joinPath(path, name), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			if item := v.Index(i); MapValue(v.Type()) != nil {
				walkValue(item.Field(1), joinPath(path, item.Field(0).String()), visit)
			} else {
				walkValue(item, joinPath(path, strconv.Itoa(i)), visit)
			}
		}
	default:
	}
}
