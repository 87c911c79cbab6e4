package reshape

import (
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// ClassStyle is an entry of the option labels.
type ClassStyle struct {
	Name  string `cbor:"Name,omitempty" opt:"name" shorthand:"yes" doc:"The name to show in place of the class."`
	Color string `cbor:"Color,omitempty" opt:"color" doc:"A CSS colour name such as gold, or '#rrggbb' in quotes."`
}

// Check implements config.Checker.
func (s *ClassStyle) Check() error {
	if _, err := figure.ParseColor(s.Color); s.Color != "" && err != nil {
		return stage.Errorf("color", "%w", err)
	}
	return nil
}

func listClassLabels(styles config.Map[ClassStyle]) (labels []table.ClassLabel) {
	for _, entry := range styles {
		labels = append(labels, table.ClassLabel{Code: entry.Key, Name: entry.Value.Name, Color: entry.Value.Color})
	}
	return labels
}
