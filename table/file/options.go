package file

import (
	"errors"
	"strings"

	"assay/internal/option"
	"assay/table"
	"assay/table/internal/charset"
)

// Options says how to read a file. All may be left empty, and one that does not apply
// to the file's format is ignored.
type Options struct {
	Format    string               `opt:"format" oneof:"csv xlsx xls las dlis json mat parquet" doc:"The file's format, where neither its first bytes nor its extension show it." cbor:",omitempty"`
	Encoding  string               `opt:"encoding" doc:"The encoding of a text file that is not UTF-8 and has no byte order mark, such as gb18030 or windows-1252." cbor:",omitempty"`
	Delimiter string               `opt:"delimiter" oneof:"comma semicolon tab pipe space" doc:"What sets a text file's cells apart. Without it, the first rows decide." cbor:",omitempty"`
	Decimal   string               `opt:"decimal" oneof:"point comma" doc:"The decimal mark. Without it, the first rows decide." cbor:",omitempty"`
	Header    int                  `opt:"header" min:"1" max:"10000" doc:"The line or sheet row that holds the column names. Without it, titles are passed over." cbor:",omitempty"`
	Units     bool                 `opt:"units" doc:"The row under the column names holds their units." cbor:",omitempty"`
	Names     []string             `opt:"names" doc:"A name for each column. Unless header is given too, the file is taken to have no header." cbor:",omitempty"`
	Sheet     string               `opt:"sheet" doc:"The sheet of a workbook, the log of a LAS 3.0 or JSON file, or the frame of a DLIS file, by name or by number from 1. Without it, the first that has data." cbor:",omitempty"`
	Variables []string             `opt:"variables" doc:"The matrices of a MAT file to put side by side. Without it, all of them." cbor:",omitempty"`
	Samples   string               `opt:"samples" oneof:"rows columns" doc:"Whether each row or each column of a MAT file's matrices is a sample. Without it, rows." cbor:",omitempty"`
	Partial   bool                 `opt:"partial" doc:"Read a LAS file whose rows end before the STOP in its header. Without it, that is an error." cbor:",omitempty"`
	Member    string               `opt:"member" doc:"The file inside a zip archive, or a glob such as *.las that stacks several. Without it, the only data file." cbor:",omitempty"`
	Source    string               `opt:"source" doc:"The name of a new column with each file's well name from its header, or else its file name. It is not a feature." cbor:",omitempty"`
	Aliases   option.Map[[]string] `opt:"aliases" doc:"Other names of a column, as in {DT: [DTC, AC]}. In each file, the first name that it has is used." cbor:",omitempty"`
	table.Rules
}

// Check implements config.Checker.
func (o *Options) Check() error {
	var errs []error
	if _, err := charset.Lookup(o.Encoding); err != nil {
		errs = append(errs, option.Errorf("encoding", "%w", err))
	}
	for _, name := range o.Dates {
		if table.ContainsName(name, o.Text...) || table.ContainsName(name, o.Numbers...) {
			errs = append(errs, option.Errorf("dates", "column %q is also listed under text or numbers", name))
		}
	}
	for _, name := range o.Numbers {
		if table.ContainsName(name, o.Text...) {
			errs = append(errs, option.Errorf("numbers", "column %q is also listed under text", name))
		}
	}
	owners := map[string]string{}
	for _, entry := range o.Aliases {
		for _, name := range append([]string{entry.Key}, entry.Value...) {
			if owner, listed := owners[strings.ToLower(name)]; listed && owner != entry.Key {
				errs = append(errs, option.Errorf("aliases", "%q is listed under both %q and %q", name, owner, entry.Key))
			}
			owners[strings.ToLower(name)] = entry.Key
		}
	}
	return errors.Join(errs...)
}

// point returns the stated decimal mark, or 0.
func (o *Options) point() byte { return map[string]byte{"point": '.', "comma": ','}[o.Decimal] }
