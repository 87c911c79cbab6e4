// Package csv reads delimited text as people and spreadsheets save it, and writes
// tables that are safe to open in a spreadsheet.
package csv
