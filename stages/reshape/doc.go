// Package reshape holds the stages that select, combine and derive rows and columns.
package reshape
