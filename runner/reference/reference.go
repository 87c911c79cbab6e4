// Package reference describes the config format from the structs that decode it: as
// text for people, and as JSON Schema for editors.
package reference

import (
	"reflect"
	"strings"

	"assay/runner/config"
	"assay/runner/stage"
)

// Stage describes what `use: name` runs.
type Stage struct {
	Name string `json:"name"`
	// Kind is a stage.Kind, or empty for a part that is only another's option.
	Kind    string   `json:"kind,omitempty"`
	Doc     string   `json:"doc"`
	Options []Option `json:"options"`
	Metrics []Metric `json:"metrics,omitempty"`
	// Variants lists the further options that depend on the value of one of Options.
	Variants []Variant `json:"variants,omitempty"`
}

// Variant describes the options that a stage has when Option is Name.
type Variant struct {
	Option  string   `json:"option"`
	Name    string   `json:"name"`
	Doc     string   `json:"doc"`
	Options []Option `json:"options"`
}

// Option describes an option. The name of a nested one is its path.
type Option struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Default  string `json:"default,omitempty"`
	Required bool   `json:"required,omitempty"`
	Doc      string `json:"doc"`
}

// Metric describes a number that a stage can report.
type Metric struct {
	Name   string `json:"name"`
	Better string `json:"better,omitempty"`
	Doc    string `json:"doc"`
}

// Summary returns the first sentence of the stage's Doc.
func (s Stage) Summary() string {
	first, _, _ := strings.Cut(s.Doc, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// Stages describes all that is registered.
func Stages() []Stage {
	var all []Stage
	for _, def := range stage.Defs() {
		s := Stage{Name: def.Name, Kind: string(def.Kind()), Doc: def.Doc, Options: Options(def.Type, "")}
		if searchable, ok := reflect.New(def.Type).Interface().(stage.Searchable); ok {
			s.Doc += " Its default space for tune is `" + searchable.SearchSpace() + "`."
		}
		for _, m := range def.Metrics {
			s.Metrics = append(s.Metrics, Metric{m.Name, string(m.Better), m.Doc})
		}
		for _, f := range config.Fields(def.Type) {
			for _, v := range f.Variants() {
				s.Variants = append(s.Variants, Variant{f.Name, v.Name, v.Doc, Options(v.Type, "")})
			}
		}
		all = append(all, s)
	}
	return all
}

// Options describes a struct of options, and those within it.
func Options(t reflect.Type, prefix string) []Option {
	options := []Option{}
	for _, f := range config.Fields(t) {
		o := Option{Name: prefix + f.Name, Type: formatType(f.Type, f), Required: f.Required(), Doc: f.Tag.Get("doc")}
		if def := f.Default(); def != nil && def.String() != "{}" {
			o.Default = def.String()
		}
		options = append(options, o)
		for inner, path := f.Type, o.Name; inner != nodeType; {
			if value := config.MapValue(inner); value != nil {
				inner, path = value, path+".NAME"
			} else if inner.Kind() == reflect.Slice {
				inner, path = inner.Elem(), path+".N"
			} else if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			} else {
				if inner.Kind() == reflect.Struct {
					options = append(options, Options(inner, path+".")...)
				}
				break
			}
		}
	}
	return options
}

var nodeType = reflect.TypeFor[*config.Node]()

func formatType(t reflect.Type, f config.Field) string {
	switch {
	case f.Variants() != nil:
		return strings.Join(f.Choices(), ", ")
	case t == nodeType:
		return "YAML"
	case t == reflect.TypeFor[config.Path]():
		return "path"
	case config.MapValue(t) != nil:
		return "names to " + formatType(config.MapValue(t), f)
	case t == reflect.TypeFor[stage.Learner]():
		return "learner"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return formatType(t.Elem(), f)
	case reflect.Slice:
		return "list of " + formatType(t.Elem(), f)
	case reflect.Interface:
		return strings.Join(stage.Parts().Implementing(t).Names(), ", ")
	case reflect.Struct:
		if shorthand, ok := config.ShorthandField(t); ok {
			return "options, or the " + shorthand.Name + " alone"
		}
		return "options"
	case reflect.Bool:
		return "true, false"
	case reflect.String:
		if choices := f.Choices(); len(choices) > 0 {
			return strings.Join(choices, ", ")
		}
		if f.OthersOption() != "" {
			return "text, or list of text"
		}
		return "text"
	case reflect.Float64:
		return "number" + formatBounds(f)
	default:
		if f.ListsHorizons() {
			return "integer" + formatBounds(f) + ", or a list of them"
		}
		return "integer" + formatBounds(f)
	}
}

func formatBounds(f config.Field) string {
	var text string
	for _, bound := range [][2]string{{"min", " from "}, {"above", " above "}, {"max", " up to "}, {"below", " below "}} {
		if limit := f.Tag.Get(bound[0]); limit != "" {
			text += bound[1] + limit
		}
	}
	return text
}
