// Package configs holds the papers' configs, so that the program can carry them.
package configs

import "embed"

// Files holds a config for each paper.
//
//go:embed *.yaml
var Files embed.FS
