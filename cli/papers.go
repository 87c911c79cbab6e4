package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay/cli/internal/papers"
	"assay/internal/grid"
	"assay/internal/suggest"
	"assay/runner"
	"assay/runner/plan"
)

func init() { commands = append(commands, newPapersCommand) }

func newPapersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "papers [DIR]",
		Short: "List the built-in papers, or write their configs and data to a directory",
		Long: `List the built-in papers, or write their configs and data to a directory.

A paper's name works wherever a config does, as in: assay run gas
A file that is already in the directory is never overwritten.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				g := grid.New("name", "about")
				for _, p := range papers.All() {
					g.Add(p.Name, p.About)
				}
				return PrintResult(cmd, papers.All(), g.String())
			}
			written, err := papers.Write(args[0])
			if err != nil {
				return err
			}
			var text string
			for _, w := range written {
				if w.Kept {
					printWarnings(cmd, w.Path+" differs from the built-in file, and was left as it is")
				} else {
					text += w.Path + "\n"
				}
			}
			return PrintResult(cmd, written, text)
		},
	}
	AddJSONFlag(cmd)
	return cmd
}

func listPaperNames() []string {
	var names []string
	for _, p := range papers.All() {
		names = append(names, p.Name)
	}
	return names
}

// findBuiltInPaper returns the paper that an argument means. Only a bare name does, and only
// if no file has it, so that a mistyped path never runs something else.
func findBuiltInPaper(argument string) (papers.Paper, bool) {
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return papers.Paper{}, false
	}
	return papers.Find(argument)
}

// loadPlan loads a config file, or a built-in paper by its name.
func loadPlan(argument string, o runner.Options) (*plan.Plan, error) {
	paper, ok := findBuiltInPaper(argument)
	if !ok {
		if _, err := os.Stat(argument); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s%s", argument, suggestConfig(argument))
		}
		return plan.Load(argument, o.Changes)
	}
	for _, own := range []string{paper.Name + ".yaml", paper.File(".")} {
		if content, err := os.ReadFile(own); err == nil && !bytes.Equal(content, paper.Config) {
			printf(os.Stderr, "warning: %s means the built-in config, not %s, which differs from it\n", paper.Name, own)
		}
	}
	dir, err := papers.Unpack(cmp.Or(o.Out, runner.DefaultOut))
	if err != nil {
		return nil, err
	}
	p, err := plan.Load(paper.File(dir), o.Changes)
	if err == nil {
		p.Path = "" // The unpacked copy moves with each upgrade.
	}
	return p, err
}

func suggestConfig(missing string) string {
	name := strings.TrimSuffix(filepath.Base(missing), filepath.Ext(missing))
	if _, ok := papers.Find(name); ok {
		return "; for the built-in config, give just its name: " + name
	}
	near := listPaperNames()
	entries, _ := os.ReadDir(filepath.Dir(missing)) // With no directory there is no hint.
	for _, e := range entries {
		if e.Name() == filepath.Base(missing)+".yaml" {
			return suggest.FormatSuggestion(missing + ".yaml")
		} else if filepath.Ext(e.Name()) == ".yaml" {
			near = append(near, e.Name())
		}
	}
	if nearest, isClose := suggest.FindNearest(filepath.Base(missing), near); isClose {
		return suggest.FormatSuggestion(nearest)
	}
	return ""
}
