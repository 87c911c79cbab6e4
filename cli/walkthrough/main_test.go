package walkthrough

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"assay"
	"assay/table/file"
	"assay/table/xlsx"
)

// TestMain puts assay on the PATH.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"assay": assay.Main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ASSAY_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("ASSAY_OFFLINE", "1")
			env.Setenv("ASSAY_SYSTEM_FONTS", "0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// rejects COMMAND... expects the exit code for bad input.
			"rejects": func(ts *testscript.TestScript, _ bool, args []string) {
				if exit, ok := ts.Exec(args[0], args[1:]...).(*exec.ExitError); !ok || exit.ExitCode() != 2 {
					ts.Fatalf("the exit code is not 2")
				}
			},
			// utf16 FILE saves stdout as Windows PowerShell does.
			"utf16": func(ts *testscript.TestScript, _ bool, args []string) {
				text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ts.ReadFile("stdout"))
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.ReplaceAll([]byte(text), []byte("\n\x00"), []byte("\r\x00\n\x00")), 0o666))
			},
			// workbook FROM TO saves a table as xlsx.
			"workbook": func(ts *testscript.TestScript, _ bool, args []string) {
				writeWorkbook(t, ts.MkAbs(args[0]), ts.MkAbs(args[1]))
			},
		},
	})
}

// runProgram runs a program in dir, and returns its stdout.
func runProgram(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "ASSAY_CACHE="+filepath.Join(dir, ".cache"), "ASSAY_OFFLINE=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return string(out)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// readProjectFile reads a file, by its path from the repository's root.
func readProjectFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// writeWorkbook saves the table at sourcePath as an xlsx file.
func writeWorkbook(t *testing.T, sourcePath, path string) {
	t.Helper()
	var workbook bytes.Buffer
	data, _, err := file.Read(t.Context(), sourcePath, filepath.Base(sourcePath), file.Options{})
	if err == nil {
		err = xlsx.Write(&workbook, xlsx.Sheet{Name: "数据", Table: data})
	}
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, workbook.String())
}
