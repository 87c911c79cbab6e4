package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"assay/internal/par"
	"assay/table"
	"assay/table/internal/clean"
)

// Input is a file to read. Name is the user's path for it, which gives its extension.
// Path differs from Name for a download.
type Input struct{ Path, Name string }

// Info says how a table was read.
type Info struct {
	// Format is that of the first file.
	Format string `json:"format"`
	// Facts are the detected or stated properties, such as the delimiter or the sheet,
	// that all the files share.
	Facts []table.Fact `json:"facts"`
	// Notes are sentences about what may not be as the user expects.
	Notes []string `json:"notes"`
	// Header is the header of a well log, if that is the only file.
	Header table.Header `json:"-"`
	// Files describes each file, in the order of its rows, if there are several.
	Files []Summary `json:"files,omitempty"`
}

// Summary describes one of several files.
type Summary struct {
	Name string `json:"name"`
	// Source is the file's value in the `source` column.
	Source  string   `json:"source"`
	Format  string   `json:"format"`
	Rows    int      `json:"rows"`
	Columns []string `json:"columns"`
}

// Read is ReadInputs for one file.
func Read(ctx context.Context, path, name string, o Options) (*table.Table, Info, error) {
	return ReadInputs(ctx, []Input{{path, name}}, o)
}

// ReadAll is ReadInputs for the files that patterns name. See Expand.
func ReadAll(ctx context.Context, patterns []string, o Options) (*table.Table, Info, error) {
	var inputs []Input
	var notes []string
	for _, pattern := range patterns {
		paths, skipped, err := Expand(pattern)
		if err != nil {
			return nil, Info{}, table.Errorf("%w", err)
		}
		for _, path := range paths {
			inputs = append(inputs, Input{path, path})
		}
		if skipped != nil {
			notes = append(notes, DescribeSkipped(skipped))
		}
	}
	t, info, err := ReadInputs(ctx, inputs, o)
	info.Notes = append(info.Notes, notes...)
	return t, info, err
}

// DescribeSkipped returns the note about the files that Expand skipped.
func DescribeSkipped(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return fmt.Sprintf("Only the well logs in %s are read, and not %s. A glob or a list selects other files.", filepath.Base(filepath.Dir(paths[0])), formatNames(names))
}

// ReadInputs reads files on every idle core, and stacks their rows in the given order.
//
// Every error but ctx's is a table.DataError. If the only errors are cells that do not fit
// their columns, the table is returned too, with those columns as text.
func ReadInputs(ctx context.Context, inputs []Input, o Options) (*table.Table, Info, error) {
	parts, archives, err := listParts(inputs, &o)
	defer func() {
		for _, archive := range archives {
			_ = archive.Close()
		}
	}()
	if err != nil {
		return nil, Info{}, err
	}
	var cellCount atomic.Int64
	err = par.For(ctx, len(parts), func(_, i int) error {
		p := parts[i]
		p.table, p.err = p.readTable(ctx, &o)
		p.err = prefixErrors(p.label, p.err)
		if p.table == nil {
			return p.err
		}
		if total := int(cellCount.Add(int64(p.table.Size()))); total > table.MaxCells {
			return table.Errorf("the %d files exceed the limit of %d million cells", len(parts), table.MaxCells/1_000_000)
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil, Info{}, ctx.Err()
	} else if err != nil {
		return nil, Info{}, err
	}
	s := stacker{parts: parts, options: &o}
	t, err := s.stackParts(ctx)
	if err != nil {
		return nil, Info{}, err
	}
	info := describeParts(parts)
	info.Notes = append(info.Notes, slices.DeleteFunc(s.notes, func(note string) bool { return note == "" })...)
	return t, info, joinCellErrors(parts)
}

// part is a file, or a member of an archive, and the table in it.
type part struct {
	Input
	member *member
	// label is the shortest end of Name that distinguishes the part from the others.
	label string

	info  Info
	table *table.Table
	// err reports the cells that do not fit their columns.
	err error
}

// listParts replaces each archive with its selected members, and drops repeated inputs.
func listParts(inputs []Input, o *Options) (parts []*part, archives []io.Closer, err error) {
	seen := map[string]bool{}
	for _, in := range inputs {
		if seen[filepath.Clean(in.Name)+"\x00"+filepath.Clean(in.Path)] {
			continue
		}
		seen[filepath.Clean(in.Name)+"\x00"+filepath.Clean(in.Path)] = true
		archive, err := openArchive(in)
		if err != nil {
			return nil, archives, prefixErrors(filepath.Base(in.Name), err)
		} else if archive == nil {
			parts = append(parts, &part{Input: in})
			continue
		}
		archives = append(archives, archive)
		members, err := selectMembers(&archive.Reader, o)
		if err != nil {
			return nil, archives, prefixErrors(filepath.Base(in.Name), err)
		}
		for _, m := range members {
			parts = append(parts, &part{Input: Input{in.Path, in.Name + "/" + m.name}, member: &m})
		}
	}
	if len(parts) == 0 || len(parts) > MaxFiles {
		return nil, archives, table.Errorf("got %d files to read, expected 1 to %d", len(parts), MaxFiles)
	}
	assignLabels(parts)
	return parts, archives, nil
}

// assignLabels names each part by its base name, preceded by as many directories as it
// takes to distinguish equal base names.
func assignLabels(parts []*part) {
	for depth, pending := 1, slices.Clone(parts); len(pending) > 0; depth++ {
		counts := map[string]int{}
		for _, p := range pending {
			elements := strings.Split(filepath.ToSlash(p.Name), "/")
			p.label = strings.Join(elements[max(len(elements)-depth, 0):], "/")
			counts[p.label]++
		}
		pending = slices.DeleteFunc(pending, func(p *part) bool { return counts[p.label] == 1 || p.label == filepath.ToSlash(p.Name) })
	}
}

func (p *part) readTable(ctx context.Context, o *Options) (*table.Table, error) {
	raw, err := p.readRaw(ctx, o)
	if err != nil {
		return nil, err
	}
	p.info.Header = raw.Header
	if err := clean.DropNonDataRows(raw, &o.Rules); err != nil {
		return nil, err
	}
	applyAliases(raw, o.Aliases)
	t, err := raw.Table(ctx, o.Rules)
	p.info.Facts, p.info.Notes = append(p.info.Facts, raw.Facts...), raw.Notes
	return t, err
}

// getSource returns the well's name from the header, or else the file's name.
func (p *part) getSource() string {
	if i := slices.IndexFunc(p.info.Facts, func(f table.Fact) bool { return f.Name == "well" }); i >= 0 {
		// A placeholder would make one group of unrelated wells.
		if well := p.info.Facts[i].Value; !table.IsMissingToken(well) && !table.ContainsName(well, "well", "unknown", "none", "-") {
			return well
		}
	}
	return p.label
}

// describeParts merges the parts' facts and notes.
func describeParts(parts []*part) Info {
	info := Info{Format: parts[0].info.Format, Facts: append([]table.Fact{}, parts[0].info.Facts...), Notes: []string{}}
	if len(parts) == 1 {
		info.Notes, info.Header = append(info.Notes, parts[0].info.Notes...), parts[0].info.Header
		return info
	}
	labels := map[string][]string{}
	for _, p := range parts {
		info.Files = append(info.Files, Summary{p.label, p.getSource(), p.info.Format, p.table.Len(), p.table.Names()})
		info.Facts = slices.DeleteFunc(info.Facts, func(f table.Fact) bool { return !slices.Contains(p.info.Facts, f) })
		for _, note := range p.info.Notes {
			if labels[note] == nil {
				info.Notes = append(info.Notes, note)
			}
			labels[note] = append(labels[note], p.label)
		}
	}
	for i, note := range info.Notes {
		info.Notes[i] = formatNames(labels[note]) + ": " + note
	}
	return info
}

// joinCellErrors returns the errors of the first few parts that have any.
func joinCellErrors(parts []*part) error {
	const maxShown = 3
	var errs []error
	for _, p := range parts {
		if p.err != nil {
			errs = append(errs, p.err)
		}
	}
	if len(errs) > maxShown {
		errs = append(errs[:maxShown], table.Errorf("%d more files have such cells", len(errs)-maxShown))
	}
	return errors.Join(errs...)
}

// formatNames lists the first few names, and counts the others.
func formatNames(names []string) string {
	const maxShown = 6
	if len(names) > maxShown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShown], ", "), len(names)-maxShown)
	}
	return strings.Join(names, ", ")
}
