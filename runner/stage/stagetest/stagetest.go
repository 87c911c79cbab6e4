// Package stagetest checks that a stage keeps the contract of package stage. The built-in
// stages pass the same checks.
package stagetest

import (
	"assay/runner/stage"
)

// Decode reads options such as `{use: knn, k: 3}` as a config does. T is a struct of
// options, or an interface that the stage under `use` implements.
func Decode[T any](text string) (options T, err error) {
	err = stage.Parts().DecodeText(text, "test", &options)
	return options, err
}
