package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"assay/internal/suggest"
)

// Variant is a struct of options that the value of another option selects. Both are
// written in one mapping: in {kind: box, metric: rmse}, metric belongs to the variant box.
type Variant struct {
	Part
	Doc string
}

// variants is indexed by interface type, and written during initialisation only.
var variants = map[reflect.Type][]Variant{}

// RegisterVariant lets an option of the interface type I select T by name. *T must
// implement I. A struct can have one such option, which must be required.
func RegisterVariant[I, T any](name, doc string) {
	iface := reflect.TypeFor[I]()
	i, exists := slices.BinarySearchFunc(variants[iface], name, func(v Variant, name string) int { return strings.Compare(v.Name, name) })
	if _, implements := any(new(T)).(I); exists || !implements {
		panic(fmt.Sprintf("variant %q is registered twice, or does not implement %s", name, iface))
	}
	variants[iface] = slices.Insert(variants[iface], i, Variant{Part{name, reflect.TypeFor[T]()}, doc})
}

// Variants returns the variants that the option can select, sorted by name, or nil.
func (f Field) Variants() []Variant { return variants[f.Type] }

// VariantName returns the name under which the type of value is registered for I.
func VariantName[I any](value I) string {
	return findVariantName(reflect.TypeFor[I](), reflect.TypeOf(value))
}

func findVariantName(iface, pointer reflect.Type) string {
	all := variants[iface]
	return all[slices.IndexFunc(all, func(v Variant) bool { return v.Type == pointer.Elem() })].Name
}

func listVariantNames(all []Variant) (names []string) {
	for _, v := range all {
		names = append(names, v.Name)
	}
	return names
}

// decodeVariant decodes the variant that selector names in n into v. parentKeys are the
// keys of n that belong to the enclosing struct or to its caller.
func (d *decoder) decodeVariant(n *Node, selector Field, v reflect.Value, path string, parentKeys []string) {
	name, all := n.Get(selector.Name), selector.Variants()
	if !d.expectKind(name, Scalar, joinPath(path, selector.Name)) {
		return
	}
	names := selector.Choices()
	index := slices.Index(names, name.Text)
	if index < 0 {
		d.addError(name, joinPath(path, selector.Name), fmt.Errorf("unknown value %q%s", name.Text, suggest.Hint(name.Text, names)))
		return
	}
	handled := slices.Clone(parentKeys)
	for _, key := range n.Keys {
		owners := listVariantNames(slices.DeleteFunc(slices.Clone(all), func(v Variant) bool {
			return !slices.ContainsFunc(Fields(v.Type), func(f Field) bool { return f.Name == key.Text })
		}))
		if len(owners) == 0 || slices.Contains(owners, name.Text) {
			continue
		}
		handled = append(handled, key.Text)
		if n.Get(key.Text) != nil { // An override can clear another variant's option with null.
			d.addError(key, joinPath(path, key.Text), fmt.Errorf("%s %s does not use %s, which is for %s", selector.Name, name.Text, key.Text, strings.Join(owners, ", ")))
		}
	}
	options := reflect.New(all[index].Type)
	d.decodeOptions(n, options.Elem(), path, handled)
	v.Set(options)
}
