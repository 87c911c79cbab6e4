package runner

import (
	"cmp"
	"os"
	"path/filepath"

	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/result"
)

// FindRun opens a result folder, or the latest run of a config as it is written. The config
// is given by its name or its file. See result.FindAsWritten.
func FindRun(run, out, profile string) (f *result.Folder, warnings []string, err error) {
	configPath := ""
	if info, err := os.Stat(run); err == nil && !info.IsDir() && (filepath.Ext(run) == ".yaml" || filepath.Ext(run) == ".yml") {
		root, err := config.Load(run)
		if err != nil {
			return nil, nil, wrapInputError(err)
		}
		configPath, run = run, plan.FindName(root)
	}
	f, warnings, err = result.FindAsWritten(run, cmp.Or(out, DefaultOut), profile, configPath)
	return f, warnings, wrapInputError(err)
}
