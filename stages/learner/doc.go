// Package learner holds the supervised learners, and the S3VM.
package learner
