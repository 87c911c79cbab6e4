// Package dataset holds the column and row operations that stage families share.
package dataset
