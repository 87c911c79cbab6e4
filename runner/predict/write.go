package predict

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/atomicfile"
	"assay/runner"
	"assay/runner/model"
	"assay/table"
	"assay/table/csv"
	"assay/table/file"
	"assay/table/las"
	"assay/table/xlsx"
)

// CheckExtension returns an error unless WriteFile knows the format of path.
func CheckExtension(path string) error {
	if !slices.Contains([]string{".csv", ".xlsx", ".las"}, strings.ToLower(filepath.Ext(path))) {
		return runner.InputError{Err: fmt.Errorf("the output file must end in .csv, .xlsx or .las, got %q", filepath.Base(path))}
	}
	return nil
}

// IsOutputFile reports whether a file holds predictions, with no column appended.
func IsOutputFile(ctx context.Context, path string) bool {
	return model.IsOutput(readSoleHeader(ctx, path))
}

// readSoleHeader returns a file's column names, or nil unless it holds exactly one readable table.
func readSoleHeader(ctx context.Context, path string) []string {
	t, info, _ := file.Read(ctx, path, path, file.Options{})
	hasOtherSheets := slices.ContainsFunc(info.Facts, func(f table.Fact) bool { return f.Name == "sheets" })
	if t == nil || hasOtherSheets {
		return nil
	}
	return t.Names()
}

// WriteFile creates or replaces a .csv, .xlsx or .las file. For LAS, which holds only ASCII,
// it returns the meanings of the codes whose names it had to escape.
func (p *Predictions) WriteFile(path string) (legend []string, err error) {
	if err := CheckExtension(path); err != nil {
		return nil, err
	}
	err = atomicfile.Replace(path, func(w io.Writer) (err error) {
		switch strings.ToLower(filepath.Ext(path)) {
		case ".xlsx":
			return xlsx.Write(w, xlsx.Sheet{Name: "predictions", Table: p.Table})
		case ".las":
			legend, err = p.writeLAS(w)
			return err
		}
		return csv.WriteForExcel(w, p.Table)
	})
	if _, ok := errors.AsType[*os.LinkError](err); ok { // Windows does not replace an open file.
		return nil, fmt.Errorf("cannot replace %s; if it is open in another program, close it: %w", path, err)
	}
	return legend, err
}

func (p *Predictions) writeLAS(w io.Writer) (legend []string, err error) {
	depth, err := p.Find(p.input.order)
	if err != nil {
		return nil, runner.InputError{Err: fmt.Errorf("LAS needs a depth, but the model has no order column that %s holds", p.input.firstPath)}
	}
	if fileCount := len(p.input.rowCounts); fileCount > 1 {
		return nil, runner.InputError{Err: fmt.Errorf("a LAS file holds one well, but there are %d input files; predict each alone, or write .csv or .xlsx", fileCount)}
	}
	columns := slices.DeleteFunc(slices.Clone(p.Columns), func(c *table.Column) bool {
		return c == depth || c.Name == p.input.group && len(c.Levels) == 1 // The header names the well.
	})
	well := strings.TrimSuffix(filepath.Base(p.input.firstPath), filepath.Ext(p.input.firstPath))
	if group := p.Column(p.input.group); group != nil && len(group.Levels) == 1 {
		well = group.Levels[0]
	}
	return las.Write(w, table.New(slices.Insert(columns, 0, depth)...), p.input.info.Header, well)
}
