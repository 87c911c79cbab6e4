// Package evaluate holds the stages that report on predictions and datasets.
package evaluate
