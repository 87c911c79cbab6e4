// Package walkthrough has tests only. They use the program as a new user does, from
// init to predict, and run the commands that the docs show.
package walkthrough
