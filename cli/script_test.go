package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xuri/excelize/v2"

	"assay"
	"assay/runner/stage"
)

// flakyStage is a stage that panics in one random trial of two.
type flakyStage struct{}

func (*flakyStage) Report(env *stage.Env, _ stage.Data) error {
	if env.Rand().IntN(2) == 0 {
		panic("it broke")
	}
	env.Metric("survived", 1)
	return nil
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"assay": func() {
		stage.Register[flakyStage]("fragile", "Panics now and then.", stage.Metric{Name: "survived"})
		assay.Main()
	}})
}

// TestScripts runs testdata/script. Each script starts with a cache of its own, and
// with a copy of the tables in testdata/tables.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ASSAY_CACHE", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("ASSAY_OFFLINE", "1")
			env.Setenv("ASSAY_SYSTEM_FONTS", "0")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			examples, err := filepath.Abs("../configs/examples")
			if err != nil {
				return err
			}
			env.Setenv("EXAMPLES", examples)
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/tables"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": expectExitCode, "folder": captureResultFolder, "replace": replaceText, "corrupt": corruptFiles,
			"parses": expectWellFormed, "matches": expectFileCount, "workbook": printWorkbook, "fixture": copyFixture,
		},
	})
}

// expectExitCode: exits CODE ARG... runs assay, and expects that exit code.
func expectExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("assay", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
}

// copyFixture: fixture NAME DIR copies a directory of testdata.
func copyFixture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join("testdata", args[0]))))
}

// captureResultFolder: folder NAME sets a variable to the last line of stdout, where run prints its result folder.
func captureResultFolder(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	ts.Setenv(args[0], lines[len(lines)-1])
}

// replaceText: replace FILE OLD NEW edits a file, and leaves its time as it was.
func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	path, text := ts.MkAbs(args[0]), ts.ReadFile(args[0])
	info, err := os.Stat(path)
	ts.Check(err)
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
	ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func mustGlob(ts *testscript.TestScript, pattern string) []string {
	paths, err := filepath.Glob(ts.MkAbs(pattern))
	ts.Check(err)
	return paths
}

// corruptFiles: corrupt PATTERN changes every hundredth byte of each file that matches.
func corruptFiles(ts *testscript.TestScript, _ bool, args []string) {
	paths := mustGlob(ts, args[0])
	if len(paths) == 0 {
		ts.Fatalf("no file matches")
	}
	for _, path := range paths {
		data := []byte(ts.ReadFile(path))
		for i := 100; i < len(data); i += 100 {
			data[i] ^= 1
		}
		ts.Check(os.WriteFile(path, data, 0o666))
	}
}

// expectFileCount: matches COUNT PATTERN expects that many files.
func expectFileCount(ts *testscript.TestScript, _ bool, args []string) {
	if paths := mustGlob(ts, args[1]); strconv.Itoa(len(paths)) != args[0] {
		ts.Fatalf("%d files match: %q", len(paths), paths)
	}
}

// expectWellFormed: parses json|xml FILE expects one well-formed document.
func expectWellFormed(ts *testscript.TestScript, _ bool, args []string) {
	unmarshal := map[string]func([]byte, any) error{"json": json.Unmarshal, "xml": xml.Unmarshal}[args[0]]
	var document any
	ts.Check(unmarshal([]byte(ts.ReadFile(args[1])), &document))
}

// printWorkbook: workbook FILE prints each cell, after the word formula or text.
func printWorkbook(ts *testscript.TestScript, _ bool, args []string) {
	book, err := excelize.OpenFile(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, sheet := range book.GetSheetList() {
		rows, err := book.GetRows(sheet)
		ts.Check(err)
		for i, row := range rows {
			for j, text := range row {
				cell, err := excelize.CoordinatesToCellName(j+1, i+1)
				ts.Check(err)
				formula, err := book.GetCellFormula(sheet, cell)
				ts.Check(err)
				_, err = fmt.Fprintln(ts.Stdout(), map[bool]string{false: "formula", true: "text"}[formula == ""], text)
				ts.Check(err)
			}
		}
	}
	ts.Check(book.Close())
}
