package tune

import (
	"reflect"
	"strings"

	"assay/runner/config"
	"assay/runner/stage"
)

// buildDefaultSpace returns the default spaces of learner and of the learners within it,
// without the options that the config sets to another value than their default. With train,
// which may be nil, it scales the ranges that follow the data.
func buildDefaultSpace(learner stage.Learner, train *stage.Examples) (space config.Map[Dimension], err error) {
	config.Walk(learner, func(prefix string, options any) {
		searchable, ok := options.(stage.Searchable)
		if _, isRegistered := stage.DefOf(options); !ok || !isRegistered || err != nil {
			return
		}
		var dimensions config.Map[Dimension]
		err = stage.Parts().DecodeText(searchable.SearchSpace(), "the default space", &dimensions)
		var units map[string]float64
		if scaled, ok := options.(stage.SearchScaler); ok && train != nil {
			units = scaled.SearchUnits(train)
		}
		for _, entry := range dimensions {
			if !hasDefaultValue(options, entry.Key) {
				continue
			}
			if unit, ok := units[entry.Key]; ok {
				*entry.Value.Min *= unit
				*entry.Value.Max *= unit
			}
			entry.Key = strings.TrimPrefix(prefix+"."+entry.Key, ".")
			space = append(space, entry)
		}
	})
	return space, err
}

func hasDefaultValue(options any, name string) bool {
	defaults := reflect.New(reflect.TypeOf(options).Elem()).Interface()
	if stage.Parts().Decode(&config.Node{Kind: config.Mapping}, defaults, "") != nil {
		return true // It has required options, so there is nothing to compare with.
	}
	actual, expected := stage.Parts().Encode(options).Get(name), stage.Parts().Encode(defaults).Get(name)
	return actual == nil || expected != nil && actual.String() == expected.String()
}
