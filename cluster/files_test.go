package cluster_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const wellsConfig = `
stages:
  data:   {use: load, %s, target: rock}
  split:  {use: split, folds: 2}
  model:  {use: random-forest, trees: 5}
  why:    {use: explain}
  decide: {use: decide, costs: {path: costs.csv}}
  score:  {use: evaluate, costs: {path: costs.csv}}
outputs: {figures: [], report: false, workbook: false}
`

// writeWells writes wellsConfig's files: wells/0.csv to wells/2.csv, a zip archive of them, and the
// cost matrix. It returns the checksums of the three.
func (tc *testCluster) writeWells(directory string) (checksums []string) {
	tc.requireNoError(os.Mkdir(filepath.Join(directory, "wells"), 0o777))
	for well := range 3 {
		text := "x,z,rock\n"
		for i := 30 * well; i < 30*well+30; i++ {
			text += fmt.Sprintf("%d,%d,%s\n", i*7%23, i*i%19, []string{"ore", "waste"}[(i*7%23+i%5)/14])
		}
		tc.requireNoError(os.WriteFile(filepath.Join(directory, "wells", fmt.Sprint(well, ".csv")), []byte(text), 0o666))
		checksums = append(checksums, fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))))
	}
	file := must(os.Create(filepath.Join(directory, "wells.zip")))
	archive := zip.NewWriter(file)
	tc.requireNoError(archive.AddFS(os.DirFS(filepath.Join(directory, "wells"))))
	tc.requireNoError(archive.Close())
	tc.requireNoError(file.Close())
	tc.requireNoError(os.WriteFile(filepath.Join(directory, "costs.csv"), []byte("actual,ore,waste\nore,0,3\nwaste,1,0\n"), 0o666))
	return checksums
}

func TestManyFilesCostsAndExplanations(t *testing.T) {
	tc, directory := newTestCluster(t), t.TempDir()
	tc.env = append(tc.env, "ASSAY_OFFLINE=0")
	checksums := strings.Join(tc.writeWells(directory), ", ")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(directory, "wells"))))
	defer server.Close()
	tc.startWorker()
	tc.startWorker()
	for _, source := range []string{
		`path: "wells/*.csv"`, `path: wells`, `path: wells.zip, member: "*.csv"`,
		fmt.Sprintf(`url: ["%s/0.csv", "%[1]s/1.csv", "%[1]s/2.csv"], sha256: [%s]`, server.URL, checksums),
	} {
		config := filepath.Join(directory, "lab.yaml")
		tc.requireNoError(os.WriteFile(config, fmt.Appendf(nil, wellsConfig, source), 0o666))
		expected, run := tc.startLocal("run", config).expectResult(0), tc.startClient("run", config)
		if expected.Files["tables/why-shap.csv"] == "" {
			t.Fatalf("%s: expected an explanation among %v", source, expected.Files)
		}
		tc.assertSameResults(run.expectResult(0), expected)
		tc.assertSameResults(tc.startClient("attach", run.waitForJobID()).expectResult(0), expected)
	}
}

func TestCommandRunsOnlyWhereAllowed(t *testing.T) {
	tc := newTestCluster(t)
	tc.openGate()
	config := tc.writeConfig(strings.Replace(gatedConfig, "{use: knn, k: 3}", `{use: command, run: [/bin/sh, "{script}"], script: first.sh}`, 1))
	// It predicts the first feature.
	script := `{ read header; echo predicted; while IFS=, read x rest; do echo "$x"; done; } <"$2" >"$3"`
	tc.requireNoError(os.WriteFile(filepath.Join(filepath.Dir(config), "first.sh"), []byte(script), 0o666))
	args := []string{"run", config, "--set", "repeats=2", "--allow-exec"}
	expected := tc.startLocal(args...).expectResult(0)
	tc.startClient(args[:4]...).expectExitCode(2)

	restricted, run := tc.startWorker(), tc.startClient(args...)
	run.waitForStderr("on worker .*--allow-exec")
	restricted.kill()
	tc.startWorker("--allow-exec")
	tc.assertSameResults(run.expectResult(0), expected)
	tc.assertSameResults(tc.startClient("attach", run.waitForJobID(), "--allow-exec").expectResult(0), expected)
}
