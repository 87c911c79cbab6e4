// Package ensemble holds the learners that are built from other learners and their
// out-of-fold predictions: pipelines, ensembles, calibration and auto.
package ensemble
