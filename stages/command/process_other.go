//go:build !unix

package command

import "os/exec"

// killDescendantsOnCancel keeps the default, which kills only the program itself.
func killDescendantsOnCancel(*exec.Cmd) {}
