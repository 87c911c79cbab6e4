// Package layout has tests only. They hold the source to the layers of
// docs/architecture.md, and check the links between the pages.
package layout
