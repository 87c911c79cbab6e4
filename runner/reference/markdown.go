package reference

import (
	"fmt"
	"reflect"
	"strings"

	"assay/runner/plan"
)

// Markdown returns the page that lists every key, stage, option and metric.
func Markdown() string {
	var b strings.Builder
	b.WriteString("# Keys, stages and options\n\n<!-- Generated from the structs of options by `task generate`. -->\n\n" +
		"[config.md](config.md) explains the format. `assay stages NAME` prints a stage's entry.\n" +
		"In a path, `NAME` is a name of your choice and `N` an index in a list.\n\n| Name | Does |\n| --- | --- |\n")
	stages := Stages()
	for _, s := range stages {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s |\n", s.Name, s.Name, escapeCell(s.Summary()))
	}
	b.WriteString("\n## The top level\n" + formatOptionTable(Options(reflect.TypeFor[plan.Settings](), "")))
	b.WriteString("\n## Every stage\n" + formatOptionTable(Options(reflect.TypeFor[plan.Wiring](), "")))
	for _, s := range stages {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n%s", s.Name, escapeCell(s.Doc), formatOptionTable(s.Options))
		for _, v := range s.Variants {
			fmt.Fprintf(&b, "\n### %s with `%s: %s`\n\n%s\n%s", s.Name, v.Option, v.Name, escapeCell(v.Doc), formatOptionTable(v.Options))
		}
		if len(s.Metrics) > 0 {
			b.WriteString("\n| Metric | Better | Meaning |\n| --- | --- | --- |\n")
		}
		for _, m := range s.Metrics {
			fmt.Fprintf(&b, "| `%s` | %s | %s |\n", m.Name, m.Better, escapeCell(m.Doc))
		}
	}
	return b.String()
}

var escapeCell = strings.NewReplacer("|", `\|`, "<", `\<`).Replace

func formatOptionTable(options []Option) string {
	if len(options) == 0 {
		return ""
	}
	text := "\n| Option | Type | Default | Meaning |\n| --- | --- | --- | --- |\n"
	for _, o := range options {
		if o.Required {
			o.Default = "required"
		} else if o.Default != "" {
			o.Default = "`" + o.Default + "`"
		}
		text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", o.Name, o.Type, o.Default, escapeCell(o.Doc))
	}
	return text
}
