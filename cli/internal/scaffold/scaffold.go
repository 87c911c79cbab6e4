// Package scaffold writes a first config for a data file: short, commented and free of leaks.
package scaffold

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/table"
	"assay/table/audit"
)

// Request is what the user has said. A role or task that is empty is guessed.
type Request struct {
	// Paths lists the data files, directories or globs.
	Paths []string
	// Dir is the directory that the config will be saved in.
	Dir string
	// Reading holds the load stage's options for reading, and is not nil.
	Reading                  *config.Node
	Target, ID, Group, Order string
	// OtherTargets lists the targets after the first.
	OtherTargets []string
	Task         table.Task
	// Like names a paper whose method to apply.
	Like string
	// Horizon, unless it is 0, asks for a forecast that many steps ahead.
	Horizon int
	// ASCII writes other characters as escapes, which survive any change of encoding.
	ASCII bool
}

// generator is what has been inferred about the data, and the config so far.
type generator struct {
	Request
	yamlWriter
	forecastState
	wellsState
	file *parsedFile
	// rowCount counts those that have a target.
	rowCount                 int
	target, id, group, order *column
	// unassigned holds the columns that have no role yet.
	unassigned, features []*column
	dropped              []droppedColumns
	labelledRows         []int
	report               *audit.Report
	// dateParts is set if the order is derived from several columns.
	dateParts       *audit.Order
	isTargetRounded bool
	// cleaningStages names the stages that impute and encode.
	cleaningStages []string
	// sampled is set if only some training rows keep their label.
	sampled bool
	// comments holds a comment for each option of load that was guessed.
	comments map[string]string
	warnings []string
}

// Write returns the config, and warnings for whoever asked for it.
func Write(ctx context.Context, r Request) (text string, warnings []string, err error) {
	m, ok := methods[r.Like]
	if !ok {
		return "", nil, fmt.Errorf("--like: no paper is called %q%s", r.Like, suggest.Hint(r.Like, slices.Sorted(maps.Keys(methods))[1:]))
	}
	if r.Horizon > 0 && r.Like != "" {
		return "", nil, fmt.Errorf("--horizon writes a forecast, so it cannot be combined with --like %s", r.Like)
	} else if r.Horizon > 0 {
		m = forecastMethod
	}
	if r.Task != "" && r.Task != table.Classification && r.Task != table.Regression {
		return "", nil, fmt.Errorf("--task is classification or regression, not %q", r.Task)
	}
	s := &generator{Request: r, yamlWriter: yamlWriter{ascii: r.ASCII}, comments: map[string]string{}}
	if err := s.readData(ctx); err != nil {
		return "", nil, err
	}
	if err := s.assignRoles(ctx); err != nil {
		return "", nil, err
	}
	if err := s.auditOtherTargets(ctx, r); err != nil {
		return "", nil, err
	}
	m = s.selectWellsMethod(ctx, m)
	if err := s.checkMethod(m); err != nil {
		return "", nil, err
	}
	s.writeLine("", "# Predicts %s from %d of the file's columns, %s.", s.formatTargets(), len(s.features), m.description)
	s.writeLine("", "# Check what was guessed, then: assay run FILE.yaml; assay predict FILE NEW-DATA")
	s.writeLine("", "seed: 1\n\nstages:")
	s.writeLoad()
	s.writeDerivedColumns()
	m.write(s)
	return s.String(), s.warnings, nil
}

// resolveDataPath returns the file's path as the config must state it.
func (s *generator) resolveDataPath(given string) string {
	path, err := filepath.Abs(given)
	dir, dirErr := filepath.Abs(s.Dir)
	if err != nil || dirErr != nil {
		return given
	}
	// A path on another drive has no relative form, and a distant one no useful one.
	if relative, err := filepath.Rel(dir, path); err == nil && (!filepath.IsAbs(given) || !strings.HasPrefix(relative, "..")) {
		return relative
	}
	return path
}

func (s *generator) writeLoad() {
	paths := make([]string, len(s.Paths))
	for i, path := range s.Paths {
		paths[i] = filepath.ToSlash(s.resolveDataPath(path))
	}
	list := s.formatList(paths)
	if len(paths) > 1 {
		list = "[" + list + "]"
	}
	s.writeLine("", "  data:\n    use: load\n    path: %s", list)
	for _, option := range s.Reading.Names() {
		s.writeLine(s.comments[option], "    %s: %s", option, s.formatValue(s.Reading.Get(option)))
	}
	if missingCount := s.file.Len() - s.rowCount; missingCount > 0 {
		s.comments["target"] = fmt.Sprintf("Missing in %d of %d rows. Those are unlabelled, and never scored.", missingCount, s.file.Len())
	}
	s.writeLine(s.comments["target"], "    target: %s", s.formatTargets())
	s.writeLine(s.comments["task"], "    task: %s", s.Task)
	for i, c := range []*column{s.id, s.group, s.order} {
		if option := []string{"id", "group", "order"}[i]; c != nil && s.file.Column(c.Name) != nil {
			s.writeLine(s.comments[option], "    %s: %s", option, s.quoteText(c.Name))
		}
	}
	if len(s.dropped) == 1 {
		s.writeLine(s.dropped[0].reason, "    drop: [%s]", s.formatList(s.dropped[0].names))
	} else if len(s.dropped) > 1 {
		s.writeLine("", "    drop: [")
		for _, d := range s.dropped {
			s.writeLine(d.reason, "      %s,", s.formatList(d.names))
		}
		s.writeLine("", "      ]")
	}
}

// writeDerivedColumns writes the stages that compute the target or the order from the file's columns.
func (s *generator) writeDerivedColumns() {
	if s.isTargetRounded {
		s.writeStage("label", "", "derive, columns: {%s: %s}", s.quoteText(s.target.Name), s.quoteText("round(`"+s.target.Name+"`)"))
	}
	if s.dateParts == nil {
		return
	}
	terms := make([]string, len(s.dateParts.Columns))
	for i, name := range s.dateParts.Columns {
		terms[i] = "`" + name + "`"
		if weight := s.dateParts.Weights[i]; weight != 1 {
			terms[i] += fmt.Sprintf(" * %.0f", weight)
		}
	}
	s.writeStage("date", "Guessed: "+s.dateParts.String()+".", "derive, columns: {%s: %s}", s.order.Name, s.quoteText(strings.Join(terms, " + ")))
	s.writeStage("roles", "", "columns, order: %s", s.order.Name)
}
