// Package stages registers every built-in stage. Each family of stages is a package
// below it, with one file for each stage: its options, and the glue to package learn.
package stages

import (
	// Each family registers its stages during initialisation.
	_ "assay/stages/command"
	_ "assay/stages/ensemble"
	_ "assay/stages/evaluate"
	_ "assay/stages/learner"
	_ "assay/stages/plot"
	_ "assay/stages/postprocess"
	_ "assay/stages/preprocess"
	_ "assay/stages/reshape"
	_ "assay/stages/semisupervised"
	_ "assay/stages/source"
	_ "assay/stages/split"
	_ "assay/stages/tune"
)
