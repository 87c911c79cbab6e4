package command

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/stages/internal/fixture"
	"assay/table"
)

// TestMain lets the test binary act as the outside program: `program MODE TRAIN TEST OUTPUT`.
func TestMain(m *testing.M) {
	if len(os.Args) == 6 && os.Args[1] == "program" {
		runTestProgram(os.Args[2], readRecords(os.Args[3]), readRecords(os.Args[4]), os.Args[5])
		return
	}
	os.Exit(m.Run())
}

func readRecords(path string) [][]string {
	data, _ := os.ReadFile(path)
	records, _ := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	return records
}

func runTestProgram(mode string, train, test [][]string, outputPath string) {
	lastLabel := train[len(train)-1][slices.Index(train[0], "assay_target")]
	output := "predicted\n" + strings.Repeat(lastLabel+"\n", len(test)-1)
	switch mode {
	case "last-label":
	case "sleep":
		time.Sleep(time.Minute)
	case "show-inputs":
		fmt.Fprintln(os.Stderr, train, test)
		os.Exit(3)
	default:
		output = strings.ReplaceAll(mode, ";", "\n")
	}
	_ = os.WriteFile(outputPath, []byte(output), 0o600)
}

func formatOptions(t *testing.T, mode string) string {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	timeout := 60.0
	if mode == "sleep" {
		timeout = 0.05
	}
	return fmt.Sprintf("{use: command, run: [%q, program, %q], timeout: %v}", executable, mode, timeout)
}

func TestCommandKeepsTheContract(t *testing.T) {
	stagetest.Run(t, stagetest.Case{Options: formatOptions(t, "last-label")})
}

func TestCommandOutputsAndFailures(t *testing.T) {
	d := fixture.AssignRowRoles(fixture.ParseTable("x,rock,y;1,a b,p;,c,q;3,c,q;4,d,p").WithRoles(table.Roles{Target: "y"}), "lltt")
	for mode, expected := range map[string]string{
		"predicted;q;p":                     "[1 0] [0 1 1 0]",
		"confidence_q,confidence_p;3,1;0,2": "[1 0] [0.25 0.75 1 0]",
		"show-inputs":                       "exit status 3; its stderr ends with:\n[[x rock assay_target] [1 a b p] [ c q]] [[x rock] [3 c] [4 ]]",
		"sleep":                             "exceeded the timeout of 0.05 s",
		"predicted;q":                       "expected 2 rows, got 1",
		"predicted;q;p;q":                   "expected 2 rows, got more",
		"predicted;q;r":                     `row 2: expected one of the classes ["p" "q"], got "r"`,
		"confidence_p;1;-1":                 "row 2: confidences must be >= 0",
		"label;q;p":                         "expected the column predicted",
	} {
		step := stage.Step{Options: fixture.DecodeOptions(t, "%s", formatOptions(t, mode))}
		fitted, err := step.Fit(stage.NewEnv(stage.WithExecAllowed(t.Context()), 1, nil), stage.Data{Dataset: d}, nil)
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprint(fitted.Prediction.Y, fitted.Prediction.Confidence.Data)
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("%s: got %s, expected %s", mode, actual, expected)
		}
		if _, err := step.Fit(stage.NewEnv(t.Context(), 1, nil), stage.Data{Dataset: d}, nil); err == nil || !strings.Contains(err.Error(), "--allow-exec") {
			t.Errorf("%s without permission: got error %v", mode, err)
		}
	}
}
