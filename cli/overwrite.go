package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"assay/runner/plan"
	"assay/runner/result"
	"assay/table/file"
)

const forceFlag = "force"

func addForceFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(forceFlag, false, "replace an output file that assay did not write; an input is never replaced")
}

// checkOutputFile rejects, before any work, an output path that would destroy data. inputs
// holds files, directories or globs. isOwn reports whether the existing file is an earlier
// output of the same kind.
func checkOutputFile(cmd *cobra.Command, flag, path string, inputs []string, isOwn func() bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	} else if info.IsDir() {
		return inputErrorf("--%s: %s is a directory, expected a file", flag, path)
	}
	for _, pattern := range inputs {
		paths, _, _ := file.Expand(pattern) // What cannot be listed cannot be at path.
		if slices.ContainsFunc(append(paths, pattern), func(input string) bool { return result.IsSameFile(input, path) }) {
			return inputErrorf("--%s: %s is an input, and is never replaced; name another file", flag, path)
		}
	}
	if force, _ := cmd.Flags().GetBool(forceFlag); !force && info.Size() > 0 && !isOwn() {
		return inputErrorf("--%s: %s exists, and is not an earlier output of this command; name another file, or replace it with --force", flag, path)
	}
	return nil
}

// listPlanInputs returns a plan's config file and data files.
func listPlanInputs(p *plan.Plan) []string {
	paths := []string{p.Path}
	files, _ := p.Files()
	for _, f := range files {
		paths = append(paths, string(f.Path))
	}
	return paths
}

// listRunInputs returns a run's own files, and those that it was computed from.
func listRunInputs(run *result.Folder) []string {
	paths := []string{run.ConfigLocation(), filepath.Join(run.Dir, result.ManifestFile)}
	for name := range run.Files {
		paths = append(paths, filepath.Join(run.Dir, filepath.FromSlash(name)))
	}
	// If the config no longer loads, its data files are still not replaced without --force.
	if p, err := plan.Load(filepath.Join(run.Dir, result.ConfigFile), plan.Changes{}); err == nil {
		paths = append(paths, listPlanInputs(p)...)
	}
	return paths
}
