// Package hugepage allocates the large slices of tables and matrices. With ordinary pages,
// page faults take as long as filling them does.
package hugepage
