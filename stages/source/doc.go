// Package source holds the stages that read or generate a dataset.
package source
