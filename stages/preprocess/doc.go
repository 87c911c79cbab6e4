// Package preprocess holds the stages that learn a transform of the features, or resample the rows.
package preprocess
