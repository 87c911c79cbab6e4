package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"assay/table"
	"assay/table/audit"
)

const (
	// minRows leaves two test rows for each of five folds.
	minRows = 10
	// maxLevels is the most categories that a feature may have.
	maxLevels = 50
	// maxScoreClasses is the most integers that a score may round to, to serve as classes.
	maxScoreClasses = 11
)

// None, as the name of a role's column, says that no column has the role.
const None = "none"

// droppedColumns is the columns that are not features for one reason.
type droppedColumns struct {
	reason string
	names  []string
}

// assignRoles gives every column its role.
func (s *generator) assignRoles(ctx context.Context) error {
	d := table.NewDataset(s.file.Table)
	target, _ := d.Find(s.Target) // readData has found it.
	d = d.WithRoles(table.Roles{Target: target.Name, Named: []string{}})
	labelled := d.Where(table.Labelled)
	s.labelledRows, s.rowCount = labelled, len(labelled)
	if s.rowCount < minRows {
		return table.Errorf("%q has a value in %d rows, and scoring a model needs at least %d", target.Name, s.rowCount, minRows)
	}
	for _, c := range d.Columns {
		if s.rowCount < d.Len() {
			c = c.Take(labelled)
		}
		described := summarizeColumn(c)
		described.isInvalid = s.file.invalidColumns[c.Name]
		s.unassigned = append(s.unassigned, described)
	}
	s.target = s.takeColumn(func(c *column) bool { return c.Name == target.Name })
	if err := s.takeOtherTargets(); err != nil {
		return err
	}
	if s.target.isInvalid && s.Task != table.Classification {
		return s.file.explainInvalidColumn(ctx, s.Paths, target.Name)
	}
	if err := errors.Join(s.resolveTask(d), s.assignStatedRole(&s.id, "id", s.ID), s.assignStatedRole(&s.group, "group", s.Group), s.assignStatedRole(&s.order, "order", s.Order)); err != nil {
		return err
	}
	s.guessFromFormat()
	if err := s.runAudit(ctx, d); err != nil {
		return err
	}
	s.dropNamed("The target in other words or units.", s.report.TargetCopies)
	s.dropWhere("Missing in most rows.", func(c *column) bool { return 2*c.presentCount <= s.rowCount })
	s.dropWhere("The same in every row.", func(c *column) bool { return c.distinctCount == 1 })
	if err := s.checkUnreadDates(ctx); err != nil {
		return err
	}
	if s.Horizon > 0 {
		if err := s.assignForecastRoles(ctx); err != nil {
			return err
		}
	} else {
		s.guessFromAudit()
	}
	if s.order != nil && s.order.Kind == table.Text {
		return cmp.Or(s.file.explainInvalidColumn(ctx, s.Paths, s.order.Name), table.Errorf("--order: column %q holds text, but an order needs numbers or dates", s.order.Name))
	}
	s.dropUnusable()
	s.features = s.unassigned
	if s.Horizon > 0 { // The target's own past is enough to learn from.
		return s.checkHorizon()
	}
	if len(s.features) == 0 {
		text := "no column is left to learn from"
		for _, d := range s.dropped {
			text += fmt.Sprintf("\n  %s: %s", s.formatList(d.names), d.reason)
		}
		return table.Errorf("%s", text)
	}
	return nil
}

// takeColumn removes the first unassigned column that matches, and returns it or nil.
func (s *generator) takeColumn(matches func(*column) bool) *column {
	i := slices.IndexFunc(s.unassigned, matches)
	if i < 0 {
		return nil
	}
	c := s.unassigned[i]
	s.unassigned = slices.Delete(s.unassigned, i, i+1)
	return c
}

func (s *generator) resolveTask(d *table.Dataset) error {
	t := s.target
	if s.Task == "" {
		task, isClear := d.InferTask()
		s.Task, s.comments["task"] = task, "Guessed from the target's values."
		isNumber := t.Kind == table.Number
		switch {
		case methods[s.Like].task == table.Classification && isNumber && s.roundTarget():
			t = s.target
		case isNumber && 3*t.distinctCount > s.rowCount: // Too few rows per value for classes.
			s.Task = table.Regression
		case !isClear && s.Horizon > 0:
			s.Task = table.Regression
		case !isClear && methods[s.Like].task != "":
			s.Task = methods[s.Like].task
		case !isClear:
			return table.Errorf("the %d distinct integers of %q could be a count or class codes; say --task regression or --task classification", t.distinctCount, t.Name)
		}
	}
	switch {
	case t.distinctCount < 2:
		return table.Errorf("the target %q is the same in every row, so there is nothing to learn", t.Name)
	case t.hasInfinity || t.Kind == table.Time:
		return table.Errorf("the target %q must hold finite numbers or classes", t.Name)
	case s.Task == table.Regression && t.Kind == table.Text:
		return table.Errorf("regression needs numbers, but the target %q holds text", t.Name)
	case s.Task == table.Regression:
		return nil
	case 2*t.distinctCount > s.rowCount:
		return table.Errorf("the target %q has %d different values in %d rows, which is too many for classes", t.Name, t.distinctCount, s.rowCount)
	}
	sizes := map[float64]int{}
	for _, v := range t.Values {
		sizes[v]++
		if sizes[v] == s.rowCount-1 {
			return table.Errorf("all rows but one have the same %q, so a model cannot both learn the other class and be tested on it", t.Name)
		}
	}
	return nil
}

// roundTarget makes classes of a score by rounding it, if that gives 3 to maxScoreClasses values
// and changes any.
func (s *generator) roundTarget() bool {
	values := slices.Clone(s.target.Values)
	for i, v := range values {
		values[i] = math.Round(v)
	}
	rounded := summarizeColumn(table.Numbers(s.target.Name, values))
	if s.target.isInteger || rounded.distinctCount < 3 || rounded.distinctCount > maxScoreClasses {
		return false
	}
	s.target, s.Task, s.isTargetRounded = rounded, table.Classification, true
	s.comments["task"] = "The paper's method predicts classes, so the target is rounded below."
	s.warnings = append(s.warnings, fmt.Sprintf("the %s paper's method predicts classes, so the config rounds %q to %d integers", s.Like, rounded.Name, rounded.distinctCount))
	return true
}

// assignStatedRole gives a role to the column that the user names.
func (s *generator) assignStatedRole(role **column, flag, name string) error {
	if name == "" || name == None && s.file.Column(name) == nil {
		return nil
	}
	c, err := s.file.Find(name)
	if err != nil {
		return table.Errorf("--%s: %w", flag, err)
	}
	*role = s.takeColumn(func(other *column) bool { return other.Name == c.Name })
	if *role == nil {
		return table.Errorf("--%s: column %q has another role already", flag, c.Name)
	} else if flag != "id" && (*role).distinctCount < 2 {
		return table.Errorf("--%s: column %q has fewer than two different values, so the rows cannot be split by it", flag, c.Name)
	}
	return nil
}

// guessRole gives a role that is not stated to the named column, if that is unassigned.
func (s *generator) guessRole(role **column, option, stated, name, reason string) {
	if stated == "" && *role == nil {
		*role = s.takeColumn(func(c *column) bool { return c.Name == name })
		if *role != nil {
			s.comments[option] = "Guessed: " + reason + "."
		}
	}
}

// runAudit audits the file under the roles that are known so far.
func (s *generator) runAudit(ctx context.Context, d *table.Dataset) (err error) {
	roles := table.Roles{Target: s.target.Name, Task: s.Task, TaskStated: true, Named: []string{}}
	for role, c := range map[*string]*column{&roles.ID: s.id, &roles.Group: s.group, &roles.Order: s.order} {
		if c != nil {
			*role = c.Name
		}
	}
	s.report, err = audit.Run(ctx, d.WithRoles(roles))
	return err
}

// guessFromFormat assigns the roles that the files themselves state.
func (s *generator) guessFromFormat() {
	// Files of other formats may be periods of one series, so the audit decides on those.
	isSource := func(c *column) bool { return c.Name == s.file.options.Source && c.distinctCount > 1 }
	if s.file.isWellLog() && slices.ContainsFunc(s.unassigned, isSource) {
		s.guessRole(&s.group, "group", s.Group, s.file.options.Source, "each file is a well")
	}
	if s.file.isWellLog() {
		index := s.file.Columns[slices.IndexFunc(s.file.Columns, func(c *table.Column) bool { return c.Name != s.file.options.Source })]
		if index.Kind != table.Text {
			s.guessRole(&s.order, "order", s.Order, index.Name, "it is the log's index")
		}
	}
}

// guessFromAudit assigns the roles that the values show.
func (s *generator) guessFromAudit() {
	if group := s.report.Group; group != nil && s.Group != None {
		s.guessRole(&s.group, "group", s.Group, group.Column, group.String())
		s.dropNamed("Another name for each group.", group.Aliases)
	}
	order := s.report.Order
	switch {
	case order == nil || s.Order != "" || s.order != nil:
	case len(order.Columns) > 1:
		name := "date_key"
		for s.file.Column(name) != nil {
			name += "_"
		}
		s.order, s.dateParts = summarizeColumn(table.Numbers(name, order.Values).Take(s.labelledRows)), order
		s.dropNamed("The parts of the date.", order.Columns)
	case len(s.unassigned) > 1: // The only column left has to be the feature.
		reason := order.String()
		if s.report.Series != nil {
			reason = s.report.DescribeSeries()
		}
		s.guessRole(&s.order, "order", s.Order, order.Columns[0], reason)
	}
	if source := s.file.options.Source; source != "" {
		if s.order == nil {
			s.guessRole(&s.group, "group", s.Group, source, "each file is a group")
		}
		s.dropNamed("Only says which file a row is from.", []string{source})
	}
	for _, name := range s.report.Identifiers {
		s.guessRole(&s.id, "id", s.ID, name, "it names or numbers the rows")
	}
}

// checkUnreadDates returns load's error for a column of dates that it cannot read, since ignoring
// them could put related rows in both partitions.
func (s *generator) checkUnreadDates(ctx context.Context) error {
	for _, c := range s.unassigned {
		isOtherText := func(level string) bool { return !datePattern.MatchString(level) }
		if s.Order == "" && s.order == nil && c.isInvalid && !slices.ContainsFunc(c.Levels, isOtherText) {
			return s.file.explainInvalidColumn(ctx, s.Paths, c.Name)
		}
	}
	return nil
}

var datePattern = regexp.MustCompile(`^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}`)

func (s *generator) dropUnusable() {
	s.dropNamed("Only a name or a number for each row.", s.report.Identifiers)
	s.dropWhere("Dates are not features, but derive can take a month from one.", func(c *column) bool { return c.Kind == table.Time })
	s.dropWhere("Some cells are not finite numbers. `assay inspect` shows them.", func(c *column) bool { return c.isInvalid || c.hasInfinity })
	s.dropWhere("Text with too many different values to be categories.", func(c *column) bool {
		return c.Kind == table.Text && (c.distinctCount > maxLevels || 2*c.distinctCount > c.presentCount)
	})
}

func (s *generator) dropNamed(reason string, names []string) {
	s.dropWhere(reason, func(c *column) bool { return slices.Contains(names, c.Name) })
}

func (s *generator) dropWhere(reason string, matches func(*column) bool) {
	d := droppedColumns{reason: reason}
	s.unassigned = slices.DeleteFunc(s.unassigned, func(c *column) bool {
		drop := matches(c)
		if drop {
			d.names = append(d.names, c.Name)
		}
		return drop
	})
	if d.names != nil {
		s.dropped = append(s.dropped, d)
	}
}
