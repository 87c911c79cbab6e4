package config

import "strings"

// choiceLists is written during initialisation only.
var choiceLists = map[string][]string{}

// RegisterChoices makes the tag oneof:"$name" stand for values, so that a list of
// choices can come from a registry. Call it from init.
func RegisterChoices(name string, values []string) { choiceLists["$"+name] = values }

func expandChoices(tag string) []string {
	if values, ok := choiceLists[tag]; ok {
		return values
	}
	return strings.Fields(tag)
}
