package report

import (
	"slices"
	"strconv"
	"strings"

	"assay/internal/set"
	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/stage"
)

// stageVariants is one stage over the cells in which it uses the same parts.
type stageVariants struct {
	// uses holds the stage's registered name, and then those of the parts within it.
	uses []string
	// paths lists its options, and values holds the distinct values of each.
	paths  []string
	values map[string][]string
}

// describeStages lists the selected stages of cells with their options, or returns "".
func (m methodsWriter) describeStages(cells []*plan.Cell, isSelected func(*plan.Stage) bool) string {
	var all []*stageVariants
	byKey, seen := map[string]*stageVariants{}, map[string]bool{}
	for _, c := range cells {
		for _, s := range c.Stages {
			if !isSelected(s) || seen[s.Name+string(s.Resolved)] {
				continue
			}
			seen[s.Name+string(s.Resolved)] = true
			var uses []string
			var options [][2]string
			flattenOptions(stage.Parts().Encode(s.Options), "", &uses, &options)
			key := s.Name + "\n" + strings.Join(uses, "\n")
			if byKey[key] == nil {
				byKey[key] = &stageVariants{uses: set.Union(nil, uses...), values: map[string][]string{}}
				all = append(all, byKey[key])
			}
			for _, option := range options {
				v := byKey[key]
				v.paths, v.values[option[0]] = set.Union(v.paths, option[0]), set.Union(v.values[option[0]], option[1])
			}
		}
	}
	descriptions := make([]string, len(all))
	for i, v := range all {
		descriptions[i] = m.describeVariants(v)
	}
	return strings.Join(descriptions, m.language.Translate("; "))
}

// maxListedMatrixRows is the size above which a square matrix of options is given by its size alone.
const maxListedMatrixRows = 3

// flattenOptions collects the names of parts, and the path and value of each other option.
func flattenOptions(n *config.Node, path string, uses *[]string, options *[][2]string) {
	isNested := func(item *config.Node) bool { return item.Kind > config.Scalar }
	switch {
	case n.Kind == config.Null:
	case n.Kind == config.Scalar && path == "use" || strings.HasSuffix(path, ".use"):
		*uses = append(*uses, n.Text)
	case n.Kind == config.Scalar:
		*options = append(*options, [2]string{path, n.Text})
	case n.Kind == config.List && !slices.ContainsFunc(n.Items, isNested):
		texts := make([]string, len(n.Items))
		for i, item := range n.Items {
			texts[i] = item.Text
		}
		*options = append(*options, [2]string{path, "[" + strings.Join(texts, ", ") + "]"})
	case strings.HasSuffix(path, ".matrix") && len(n.Items) > maxListedMatrixRows:
		*options = append(*options, [2]string{path, strconv.Itoa(len(n.Items)) + " × " + strconv.Itoa(len(n.Items))})
	default:
		for i, item := range n.Items {
			key := strconv.Itoa(i)
			if n.Kind == config.Mapping {
				key = n.Keys[i].Text
			}
			if !isUninformative(n, key, item, path != "") {
				flattenOptions(item, strings.TrimPrefix(path+"."+key, "."), uses, options)
			}
		}
	}
}

// isUninformative reports whether an option of part has a default that would mislead: a 0 that
// stands for "automatic", or any default of a nested learner, which tuning may have replaced.
func isUninformative(part *config.Node, key string, value *config.Node, isNested bool) bool {
	use := part.Get("use")
	if use == nil || value.Kind != config.Scalar {
		return false
	}
	def, ok := stage.Lookup(use.Text)
	return ok && slices.ContainsFunc(config.Fields(def.Type), func(f config.Field) bool {
		defaultText := "0"
		if f.Default() != nil {
			defaultText = f.Default().Text
		}
		return f.Name == key && plan.SameValue(defaultText, value.Text) && (value.Text == "0" || isNested && def.Kind() == stage.KindLearner)
	})
}

func (m methodsWriter) describeVariants(v *stageVariants) string {
	l := m.language
	names := make([]string, len(v.uses))
	for i, use := range v.uses {
		names[i] = use
		method, ok := stage.LookupMethod(use)
		if ok {
			names[i] = l.Translate(method.Name)
		}
		if method.Source.Citation != "" {
			names[i] = l.Translatef("%s (%s)", names[i], m.cite(method.Source))
		}
	}
	text := names[0]
	if len(names) > 1 {
		text = l.Translatef("%s, using %s", text, m.joinList(names[1:]))
	}
	var options []string
	for _, path := range v.paths {
		options = append(options, path+" = "+m.joinList(v.values[path]))
	}
	if options == nil {
		return text
	}
	return l.Translatef("%s, with %s", text, strings.Join(options, l.Translate(", ")))
}
