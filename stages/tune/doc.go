// Package tune holds the stage that searches for options, and its search methods.
package tune
