package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/runner/config"
	"assay/runner/result"
)

// A completer lists the valid values of an argument or flag, given the arguments before it.
type completer func(cmd *cobra.Command, args []string) []string

// addCompletions registers shell completion for a command's arguments, from the placeholders
// of its usage line, and the values of its flags.
func addCompletions(cmd *cobra.Command) {
	if placeholders := strings.Fields(cmd.Use)[1:]; len(placeholders) > 0 && cmd.ValidArgs == nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			// Where no name fits, the shell offers files.
			switch strings.Trim(placeholders[min(len(args), len(placeholders)-1)], "[.]") {
			case "CONFIG":
				return filterByPrefix(typed, listConfigNames(typed)), cobra.ShellCompDirectiveDefault
			case "RUN", "OLD", "NEW", "NAME":
				return filterByPrefix(typed, listRunNames(cmd)), cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveDefault
		}
	}
	flags := map[string]completer{
		"profile": listProfileNames, "set": listStagePaths, "where": listAxisValues, "stage": listModelStages,
		"like": func(*cobra.Command, []string) []string { return listPaperNames() },
	}
	for _, f := range listReadingFields() {
		if choices := f.Choices(); len(choices) > 0 {
			flags[formatFlagName(f)] = func(*cobra.Command, []string) []string { return choices }
		}
	}
	for name, list := range flags {
		directive := cobra.ShellCompDirectiveNoFileComp
		if name == "set" {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		// The only error is that the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return filterByPrefix(typed, list(cmd, args)), directive
		})
	}
}

func filterByPrefix(typed string, names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
}

// listConfigNames lists the papers, and the configs and directories beside what has been typed.
func listConfigNames(typed string) []string {
	if len(filterByPrefix(typed, listPaperNames())) == 0 {
		return nil
	}
	names := listPaperNames()
	entries, _ := os.ReadDir(".") // Completion has nowhere to report an error.
	for _, e := range entries {
		if extension := filepath.Ext(e.Name()); e.IsDir() || extension == ".yaml" || extension == ".yml" {
			names = append(names, e.Name())
		}
	}
	return names
}

func getOutputDirectory(cmd *cobra.Command) string {
	out, _ := cmd.Flags().GetString("out")
	return out
}

func listRunNames(cmd *cobra.Command) []string {
	var names []string
	entries, _ := os.ReadDir(getOutputDirectory(cmd))
	for _, e := range entries {
		if len(result.Versions(filepath.Join(getOutputDirectory(cmd), e.Name()))) > 0 {
			names = append(names, e.Name())
		}
	}
	return names
}

// listKeysUnder lists the keys under a top-level key of each config.
func listKeysUnder(key string, configs []string) []string {
	var names []string
	for _, argument := range configs {
		root, _ := config.Load(argument)
		if paper, ok := findBuiltInPaper(argument); ok {
			root, _ = config.Parse(paper.Config, &config.Source{})
		}
		names = append(names, root.Get(key).Names()...)
	}
	return names
}

func listProfileNames(_ *cobra.Command, configs []string) []string {
	return listKeysUnder("profiles", configs)
}

func listStagePaths(_ *cobra.Command, configs []string) []string {
	names := listKeysUnder("stages", configs)
	for i := range names {
		names[i] += "."
	}
	return names
}

// findManifest returns that of the run which the first argument names, or an empty one.
func findManifest(cmd *cobra.Command, args []string) result.Manifest {
	if len(args) > 0 {
		if run, _, err := result.Find(args[0], getOutputDirectory(cmd), ""); err == nil {
			return run.Manifest
		}
	}
	return result.Manifest{}
}

func listAxisValues(cmd *cobra.Command, args []string) []string {
	var conditions []string
	run := findManifest(cmd, args)
	for _, cell := range run.Cells {
		for i, value := range cell.Values {
			if value != "" {
				conditions = append(conditions, run.Axes[i]+"="+value)
			}
		}
	}
	return conditions
}

func listModelStages(cmd *cobra.Command, args []string) []string {
	var names []string
	for _, cell := range findManifest(cmd, args).Cells {
		for _, s := range cell.Stages {
			if s.Model != "" {
				names = append(names, s.Name)
			}
		}
	}
	return names
}
