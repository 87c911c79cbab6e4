package audit

import (
	"fmt"
	"strings"

	"assay/internal/plural"
)

// Finding is one result of the audit, worded for a user.
type Finding struct {
	// Kind is group, order, series, copies, target-copy or identifier.
	Kind    string   `json:"kind"`
	Columns []string `json:"columns,omitempty"`
	Text    string   `json:"text"`
}

// ListFindings words everything that the audit found.
func (r *Report) ListFindings() []Finding {
	var findings []Finding
	if r.Group != nil {
		findings = append(findings, Finding{"group", append([]string{r.Group.Column}, r.Group.Aliases...), r.Group.String()})
	}
	if r.Order != nil {
		findings = append(findings, Finding{"order", r.Order.Columns, r.Order.String()})
	}
	if r.Series != nil {
		findings = append(findings, Finding{"series", nil, r.DescribeSeries()})
	}
	if r.Copies != nil {
		findings = append(findings, Finding{"copies", nil, r.Copies.String()})
	}
	for _, name := range r.TargetCopies {
		findings = append(findings, Finding{"target-copy", []string{name}, name + " is the target in other units or words"})
	}
	for _, name := range r.Identifiers {
		findings = append(findings, Finding{"identifier", []string{name}, name + " only names or numbers the rows"})
	}
	return findings
}

func (g *Group) String() string {
	text := fmt.Sprintf("%s has %s", g.Column, plural.Count(g.Count, "group"))
	if g.TargetEffect > 0 {
		text += fmt.Sprintf(", which explain %.0f%% of the target's variance", 100*g.TargetEffect)
	}
	if g.Evidence != nil {
		text += " (" + strings.Join(g.Evidence, "; ") + ")"
	}
	return text
}

func (o *Order) String() string {
	switch {
	case len(o.Columns) > 1:
		return strings.Join(o.Columns, ", ") + " form a date"
	case o.IsTime:
		return o.Columns[0] + " holds dates or times"
	}
	return o.Columns[0] + " is an index along the rows"
}

func (c *Copies) String() string {
	return fmt.Sprintf("%d rows are exact or near copies of each other, in %s", c.RowCount, plural.Count(c.ClusterCount, "cluster"))
}

// DescribeSeries words the evidence for r.Series, which must not be nil.
func (r *Report) DescribeSeries() string {
	order := "in file order"
	if r.Order != nil {
		order = "along " + strings.Join(r.Order.Columns, ", ")
	}
	if r.Series.DependenceRows == 0 {
		return fmt.Sprintf("the rows are a series %s (lag-1 autocorrelation up to %.2f)", order, r.Series.Autocorrelation)
	}
	return fmt.Sprintf("the rows are a series %s (the target's lag-1 autocorrelation is %.2f, and dependence lasts about %s)",
		order, r.Series.Autocorrelation, plural.Count(r.Series.DependenceRows, "row"))
}
