//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// killDescendantsOnCancel runs cmd in a process group of its own, and kills the whole group.
func killDescendantsOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
