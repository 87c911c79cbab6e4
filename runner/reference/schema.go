package reference

import (
	"maps"
	"reflect"
	"strconv"

	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/stage"
)

type object = map[string]any

// numberPattern matches what config.ParseNumber reads.
const (
	plainPattern  = `\s*[-+]?(\d+(_\d{3})*\.?\d*|\.\d+)([eE][-+]?\d+)?\s*`
	numberPattern = `^` + plainPattern + `(\^` + plainPattern + `|%)?$`
)

// Schema returns the JSON Schema of a config, in draft 7, which editors know best. It
// checks what the options' types and tags say. The rest is left to the plan.
func Schema() map[string]any {
	definitions := object{}
	var stages, others config.Parts
	wiring := buildProperties(reflect.TypeFor[plan.Wiring]())
	for _, def := range stage.Defs() {
		definitions["use-"+def.Name] = partSchema(def, nil)
		if def.Kind() == "" {
			others = append(others, def.Part)
			continue
		}
		stages, definitions["stage-"+def.Name] = append(stages, def.Part), partSchema(def, wiring)
	}
	definitions["stage"] = choiceSchema(stages, "stage-")
	// An override's path is free text, but a value that says `use` shows what it is.
	definitions["overrides"] = mappingSchema(object{
		"if":   object{"type": "object", "required": []string{"use"}},
		"then": conditionalSchema(useSchema(others.Names()...), choiceSchema(others, "use-"), refSchema("stage")),
	})
	axes := mappingSchema(conditionalSchema(object{"type": "object"}, mappingSchema(refSchema("overrides")), true))

	root := structSchema(reflect.TypeFor[plan.Settings]())
	top := root["properties"].(object)
	experiment := structSchema(reflect.TypeFor[plan.ExperimentSpec]())
	refineProperties(experiment["properties"].(object), object{"set": refSchema("overrides"), "matrix": axes})
	refineProperties(top, object{
		"stages": mappingSchema(nullableSchema(refSchema("stage"))), "matrix": axes,
		"profiles": mappingSchema(refSchema("overrides")), "experiments": mappingSchema(nullableSchema(experiment)),
	})
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", "assay config", definitions
	return root
}

// refineProperties gives a shape to options that their struct holds as plain YAML.
func refineProperties(properties, shapes object) {
	for name, shape := range shapes {
		properties[name] = object{"description": properties[name].(object)["description"], "allOf": []any{shape}}
	}
}

func refSchema(name string) object { return object{"$ref": "#/definitions/" + name} }

func conditionalSchema(condition, then, otherwise any) object {
	return object{"if": condition, "then": then, "else": otherwise}
}

// nullableSchema allows null, which stands for an absent value.
func nullableSchema(s object) object { return object{"anyOf": []any{s, object{"type": "null"}}} }

func mappingSchema(values any) object {
	return object{"type": []string{"object", "null"}, "additionalProperties": values}
}

func useSchema(names ...string) object {
	return object{"type": "object", "required": []string{"use"}, "properties": object{"use": object{"enum": names}}}
}

// choiceSchema allows any of parts, as `{use: name, ...}` or by its name alone.
func choiceSchema(parts config.Parts, prefix string) object {
	var cases []any
	for _, name := range parts.Names() {
		cases = append(cases, object{"if": useSchema(name), "then": refSchema(prefix + name)})
	}
	return object{"anyOf": []any{object{"enum": parts.Names()}, useSchema(parts.Names()...)}, "allOf": cases}
}

func partSchema(def stage.Def, extra object) object {
	s := structSchema(def.Type)
	s["properties"].(object)["use"] = object{"const": def.Name, "description": def.Doc}
	maps.Copy(s["properties"].(object), extra)
	for _, f := range config.Fields(def.Type) {
		if f.Variants() != nil {
			addVariantSchemas(s, f)
		}
	}
	return s
}

// addVariantSchemas makes the options that s allows depend on the value of selector.
func addVariantSchemas(s object, selector config.Field) {
	var cases []any
	for _, v := range selector.Variants() {
		variant := structSchema(v.Type)
		for name := range s["properties"].(object) {
			variant["properties"].(object)[name] = true
		}
		variant["properties"].(object)[selector.Name] = object{"description": v.Doc}
		condition := object{"required": []string{selector.Name}, "properties": object{selector.Name: object{"const": v.Name}}}
		cases = append(cases, object{"if": condition, "then": variant})
	}
	s["allOf"], s["additionalProperties"] = cases, true
}

func structSchema(t reflect.Type) object {
	required := []string{}
	for _, f := range config.Fields(t) {
		if f.Required() {
			required = append(required, f.Name)
		}
	}
	return object{"type": "object", "properties": buildProperties(t), "required": required, "additionalProperties": false}
}

func buildProperties(t reflect.Type) object {
	all := object{}
	for _, f := range config.Fields(t) {
		s := valueSchema(f.Type, f)
		if !f.Required() {
			s = nullableSchema(s)
		}
		s["description"] = f.Tag.Get("doc")
		if f.Default() != nil {
			s["default"] = f.Default()
		}
		all[f.Name] = s
	}
	return all
}

func valueSchema(t reflect.Type, f config.Field) object {
	if t == nodeType {
		return object{}
	} else if value := config.MapValue(t); value != nil {
		return mappingSchema(nullableSchema(valueSchema(value, f)))
	}
	switch t.Kind() {
	case reflect.Pointer:
		return valueSchema(t.Elem(), f)
	case reflect.Slice: // One value stands for a list of one.
		item := valueSchema(t.Elem(), f)
		return object{"anyOf": []any{object{"type": "array", "items": item}, item}}
	case reflect.Interface:
		if f.Variants() != nil {
			return object{"enum": f.Choices()}
		}
		return choiceSchema(stage.Parts().Implementing(t), "use-")
	case reflect.Struct:
		if shorthand, ok := config.ShorthandField(t); ok {
			return object{"anyOf": []any{structSchema(t), valueSchema(shorthand.Type, shorthand)}}
		}
		return structSchema(t)
	case reflect.Bool:
		return object{"type": []string{"boolean", "string"}, "pattern": "^([Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|true|false)$"}
	case reflect.String:
		if choices := f.Choices(); len(choices) > 0 {
			return object{"enum": choices}
		}
		// An editor takes a name such as 1.10, true or null for another type.
		text := object{"type": []string{"string", "number", "boolean", "null"}}
		if f.OthersOption() != "" {
			return object{"anyOf": []any{object{"type": "array", "items": text}, text}}
		}
		return text
	case reflect.Float64:
		return numberSchema("number", f)
	default:
		integer := numberSchema("integer", f)
		if f.ListsHorizons() {
			return object{"anyOf": []any{object{"type": "array", "items": integer}, integer}}
		}
		return integer
	}
}

func numberSchema(kind string, f config.Field) object {
	s := object{"type": []string{kind, "string"}, "pattern": numberPattern}
	for tag, keyword := range map[string]string{"min": "minimum", "max": "maximum", "above": "exclusiveMinimum", "below": "exclusiveMaximum"} {
		if limit, err := strconv.ParseFloat(f.Tag.Get(tag), 64); err == nil {
			s[keyword] = limit
		}
	}
	return s
}
