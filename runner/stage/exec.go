package stage

import (
	"context"

	"assay/table"
)

// ProgramRunner is options that start an outside program. The runner rejects a config that
// has one before any work, unless its context comes from WithExecAllowed.
type ProgramRunner interface {
	// Program returns the program's name, and the files whose content belongs in the cache key.
	Program() (name string, files []File)
}

type execAllowedKey struct{}

// WithExecAllowed returns a context in which stages and models may start outside programs.
func WithExecAllowed(ctx context.Context) context.Context {
	return context.WithValue(ctx, execAllowedKey{}, true)
}

// CheckExecAllowed must precede every start of an outside program.
func CheckExecAllowed(ctx context.Context, program string) error {
	if ctx.Value(execAllowedKey{}) == nil {
		return table.Errorf("this starts the outside program %q; if you trust the config or model, pass --allow-exec", program)
	}
	return nil
}
