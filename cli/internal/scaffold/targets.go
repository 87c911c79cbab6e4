package scaffold

import (
	"context"
	"slices"

	"assay/table"
)

// takeOtherTargets keeps the other targets from getting any other role.
func (s *generator) takeOtherTargets() error {
	for _, name := range s.OtherTargets {
		var other *column
		if err := s.assignStatedRole(&other, "target", name); err != nil {
			return err
		} else if other == nil {
			return table.Errorf("--target: there is no column %q", name)
		}
	}
	return nil
}

// auditOtherTargets checks each further target as the first was checked, and drops its
// copies. The first target decides the other roles and the split.
func (s *generator) auditOtherTargets(ctx context.Context, r Request) error {
	for i, name := range r.OtherTargets {
		other := &generator{Request: r, file: s.file, comments: map[string]string{}}
		other.Target, other.OtherTargets = name, slices.Concat([]string{r.Target}, r.OtherTargets[:i], r.OtherTargets[i+1:])
		if err := other.assignRoles(ctx); err != nil {
			return err
		}
		if other.isTargetRounded || s.isTargetRounded {
			return table.Errorf("--like %s predicts classes, but %q or %q holds a score; run init once for each", r.Like, s.target.Name, other.target.Name)
		} else if other.Task != s.Task {
			return table.Errorf("the task of %q is %s and that of %q is %s, so they need different learners; state one --task, or run init once for each",
				s.target.Name, s.Task, other.target.Name, other.Task)
		}
		s.dropNamed("Another target in other words or units.", other.report.TargetCopies)
		s.features = s.unassigned
	}
	return nil
}

// formatTargets returns the value of load's target option.
func (s *generator) formatTargets() string {
	if len(s.OtherTargets) == 0 {
		return s.quoteText(s.target.Name)
	}
	return "[" + s.formatList(append([]string{s.target.Name}, s.OtherTargets...)) + "]"
}
