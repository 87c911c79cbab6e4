package walkthrough

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

type codeBlock struct{ language, text string }

func parseCodeBlocks(t *testing.T, page string) []codeBlock {
	var all []codeBlock
	for _, m := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(readProjectFile(t, page), -1) {
		all = append(all, codeBlock{m[1], m[2]})
	}
	return all
}

// TestTutorial runs each command, and looks for each quoted line in what came of them.
func TestTutorial(t *testing.T) {
	t.Parallel()
	dir, output, commands := t.TempDir(), "", 0
	for _, b := range parseCodeBlocks(t, "docs/tutorial.md") {
		if b.language == "csv" {
			writeFile(t, filepath.Join(dir, "new.csv"), b.text)
			continue
		}
		if b.language == "sh" {
			output = ""
		}
		for line := range strings.Lines(b.text) {
			words := strings.Fields(line)
			switch {
			case b.language != "sh":
				if !strings.Contains(output, strings.TrimSpace(line)) {
					t.Errorf("the tutorial shows %q, but the output is:\n%s", line, output)
				}
			case words[1] == "init": // Without its --to, it prints the config.
				output += runProgram(t, dir, "assay", words[1:len(words)-2]...)
				fallthrough
			default:
				output, commands = output+runProgram(t, dir, "assay", words[1:]...), commands+1
			}
		}
	}
	if commands < 10 {
		t.Errorf("only %d commands were found", commands)
	}
}

func TestGoAPI(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	t.Parallel()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	page, top := parseCodeBlocks(t, "docs/go-api.md"), t.TempDir()
	dir := filepath.Join(top, "clipped")
	// This module's own requirements stand in for go mod tidy, which would need the network.
	_, requirements, _ := strings.Cut(readProjectFile(t, "go.mod"), "\nrequire")
	for name, content := range map[string]string{
		"go.mod":    strings.Replace(page[0].text, "../assay", strconv.Quote(filepath.ToSlash(root)), 1) + "require" + requirements,
		"go.sum":    readProjectFile(t, "go.sum"),
		"main.go":   page[1].text,
		"clip.yaml": page[2].text,
		"run.go": "package main\nimport (\"context\"; \"fmt\"; \"assay\")\nfunc _(ctx context.Context) error {\n" + page[4].text + "return nil\n}\n" +
			"func _(ctx context.Context) error {\n" + page[len(page)-1].text + "return nil\n}\n",

		"../assay/data/jiulishan.csv": readProjectFile(t, "data/jiulishan.csv"),
	} {
		writeFile(t, filepath.Join(dir, name), content)
	}
	runProgram(t, dir, "go", "build")
	commands := strings.Split(strings.TrimSpace(page[3].text), "\n")
	for i, expected := range []string{"share (number from 0 below 0.5; default 5%)", "clip", "sample,predicted,low,high"} {
		words := strings.Fields(commands[i])
		if out := runProgram(t, dir, filepath.Join(dir, words[0]), words[1:]...); !strings.Contains(out, expected) {
			t.Errorf("%s does not print %q:\n%s", commands[i], expected, out)
		}
	}
}

func TestCommandExample(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	t.Parallel()
	page, dir := parseCodeBlocks(t, "docs/methods/command.md"), t.TempDir()
	writeFile(t, filepath.Join(dir, "mine.yaml"), page[0].text)
	writeFile(t, filepath.Join(dir, "nearest.py"), page[1].text)
	writeFile(t, filepath.Join(dir, "seams.csv"), readProjectFile(t, "cli/testdata/tables/seams.csv"))
	runProgram(t, dir, "assay", "run", "mine.yaml", "--allow-exec")
	// The saved model was fitted on every row, so each row is its own nearest neighbour.
	if output := runProgram(t, dir, "assay", "predict", "mine", "seams.csv", "--allow-exec"); !strings.Contains(output, "\n1,13.37,") {
		t.Errorf("predict printed:\n%s", output)
	}
	for _, args := range [][]string{{"run", "mine.yaml"}, {"predict", "mine", "seams.csv"}} {
		cmd := exec.CommandContext(t.Context(), "assay", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "ASSAY_CACHE="+filepath.Join(dir, ".cache"))
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "--allow-exec") {
			t.Errorf("%s without permission: error %v, output %s", args[0], err, output)
		}
	}
}

// TestPaperGuide runs each command, and requires every file that the page's last table names.
func TestPaperGuide(t *testing.T) {
	for _, page := range []string{"docs/paper.md", "docs/paper.zh.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir, resultDirectory := t.TempDir(), ""
			writeWorkbook(t, "../../data/jiulishan.csv", filepath.Join(dir, "samples.xlsx"))
			for _, b := range parseCodeBlocks(t, page) {
				if b.language == "yaml" {
					writeFile(t, filepath.Join(dir, "study.yaml"), b.text)
					continue
				}
				for line := range strings.Lines(b.text) {
					args := strings.Fields(line)[1:]
					if output := strings.Fields(runProgram(t, dir, "assay", args...)); args[0] == "run" {
						resultDirectory = filepath.Join(dir, output[len(output)-1])
					}
				}
			}
			_, lastSection, _ := strings.Cut(readProjectFile(t, page), "## 4.")
			names := regexp.MustCompile("`([\\w/-]+\\.\\w+)`").FindAllStringSubmatch(lastSection, -1)
			for _, name := range names {
				if info, err := os.Stat(filepath.Join(resultDirectory, name[1])); err != nil || info.Size() == 0 {
					t.Errorf("%s is missing or empty: %v", name[1], err)
				}
			}
			if methods, _ := os.ReadFile(filepath.Join(resultDirectory, "methods.md")); len(names) < 18 || !strings.Contains(string(methods), "参考文献") {
				t.Errorf("the page names %d files, and the Chinese methods.md is:\n%s", len(names), methods)
			}
		})
	}
}
