// Package semisupervised holds the stages that wrap other learners to use unlabelled rows.
package semisupervised
