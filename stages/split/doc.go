// Package split holds the stage that assigns rows to training and testing.
package split
