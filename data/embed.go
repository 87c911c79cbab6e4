// Package data holds the data that the papers' configs name by path.
package data

import "embed"

// Files holds the data files.
//
//go:embed *.csv
var Files embed.FS
