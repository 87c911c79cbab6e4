package cli

import (
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestInspect(t *testing.T) {
	// inspect CODE FILE FLAG... runs the command, and expects that exit code.
	inspect := func(ts *testscript.TestScript, _ bool, args []string) {
		root := NewCommand()
		root.SetArgs(append([]string{"inspect", ts.MkAbs(args[1])}, args[2:]...))
		root.SetOut(ts.Stdout())
		root.SetErr(ts.Stderr())
		if code := strconv.Itoa(Execute(root)); code != args[0] {
			ts.Fatalf("the exit code is %s", code)
		}
	}
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/inspect.txtar"},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"inspect": inspect},
	})
}
