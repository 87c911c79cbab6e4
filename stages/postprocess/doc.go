// Package postprocess holds the stages that follow a learner and change its predictions.
package postprocess
