package source

import (
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/fetch"
	"assay/table"
	"assay/table/file"
)

// OptionsForNewFile implements predict.FileSource. What a value means carries over to any
// file, and the dialect to one with the training files' extension. The layout, such as `units`
// or `header`, never does: in a file without such a row, it would discard a sample.
func (o *Load) OptionsForNewFile(name string) (options file.Options, warning string) {
	options = file.Options{Source: o.Source, Aliases: o.Aliases, Rules: table.Rules{
		Missing: o.Missing, DateOrder: o.DateOrder, Zones: o.Zones, Censored: o.Censored, BelowLimit: o.BelowLimit,
		Totals: o.Totals, Verbatim: append(slices.Clone(o.Verbatim), o.ID), Keys: []string{o.ID, o.Group},
	}}
	if o.mayHaveExtension(filepath.Ext(name)) {
		options.Format, options.Encoding, options.Samples = o.Format, o.Encoding, o.Samples
		options.Delimiter, options.Decimal = o.Delimiter, o.Decimal
	}
	if o.Names != nil {
		warning = "the config named the training file's columns [" + strings.Join(o.Names, ", ") + "]; name this file's with --names"
	}
	return options, warning
}

// mayHaveExtension reports whether a training file has the extension, or is in a directory
// that does not show its files' extensions.
func (o *Load) mayHaveExtension(extension string) bool {
	var names []string
	for _, path := range o.Path {
		names = append(names, string(path))
	}
	for _, url := range o.URL {
		names = append(names, fetch.Name(url))
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return filepath.Ext(name) == "" || strings.EqualFold(filepath.Ext(name), extension)
	})
}
