package cluster_test

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"assay"
	"assay/cluster"
	"assay/cluster/command"
	"assay/runner/result"
)

// The test program also acts as both commands, with the stages of stages_test.go.
func TestMain(m *testing.M) {
	main := map[string]func(){"assay": assay.Main, "assay-cluster": command.Main}[os.Getenv("ASSAY_TEST_ROLE")]
	if main == nil {
		os.Exit(m.Run())
	}
	go func() { // Stdin ends with the tests, even if they time out.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	main()
}

const (
	// The keys that scripts/servers.sh gives SeaweedFS.
	s3Key, s3Secret = "assay-test", "assay-test-secret"
	// testTimeout only keeps a broken test from hanging.
	testTimeout = 8 * time.Minute
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// testCluster is one test's machines. It has a build of its own, and so a task queue of its own.
type testCluster struct {
	*testing.T
	program, store, gate string
	env                  []string
}

func newTestCluster(t *testing.T) *testCluster {
	tc := &testCluster{T: t, store: t.TempDir(), gate: t.TempDir()}
	tc.env = []string{
		"TEMPORAL_ADDRESS=" + cluster.RequireEnv(t, "ASSAY_TEST_TEMPORAL"), "ASSAY_STORE=" + tc.store, "ASSAY_OFFLINE=1",
		"AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret, "AWS_EC2_METADATA_DISABLED=true",
	}
	tc.program = tc.newBuild()
	t.Parallel()
	return tc
}

// padding starts at random, since the server may remember an earlier run's builds.
var padding = int(time.Now().UnixMicro() % (1 << 20))

// newBuild copies the test program with a new length, which changes its hash.
func (tc *testCluster) newBuild() string {
	path := filepath.Join(tc.TempDir(), "assay-cluster")
	forkLock.Lock()
	defer forkLock.Unlock()
	padding++
	tc.requireNoError(os.WriteFile(path, append(must(os.ReadFile(must(os.Executable()))), make([]byte, padding)...), 0o777))
	return path
}

// forkLock keeps a child from inheriting a program that is still open for writing.
var forkLock sync.Mutex

func (tc *testCluster) requireNoError(err error) {
	tc.Helper()
	if err != nil {
		tc.Fatal(err)
	}
}

func (tc *testCluster) useS3() {
	tc.env = append(tc.env, fmt.Sprintf("ASSAY_STORE=s3://assay?region=us-east-1&use_path_style=true&prefix=%s/&endpoint=%s",
		rand.Text(), cluster.RequireEnv(tc.T, "ASSAY_TEST_S3")))
}

// useOwnServer starts a server for this test alone. restart kills it, and starts
// another on its database file.
func (tc *testCluster) useOwnServer() (restart func()) {
	path := filepath.Dir(cluster.RequireEnv(tc.T, "ASSAY_TEST_TEMPORAL_BIN")) + ":" + os.Getenv("PATH")
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	_, port, _ := net.SplitHostPort(free.Addr().String())
	tc.requireNoError(free.Close())
	tc.env = append(tc.env, "TEMPORAL_ADDRESS=127.0.0.1:"+port)
	database := filepath.Join(tc.TempDir(), "temporal.db")
	start := func() *process {
		server := tc.startProcess(must(filepath.Abs("../scripts/servers.sh")), []string{"PATH=" + path}, "temporal", port, database)
		tc.waitUntil("the server is up", func() bool { return strings.Contains(server.stdout.String(), ":"+port) })
		return server
	}
	server := start()
	return func() {
		server.kill()
		server = start()
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *syncBuffer) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *syncBuffer) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

type process struct {
	*exec.Cmd
	cluster        *testCluster
	stdout, stderr syncBuffer
	ended          chan struct{}
}

// startProcess starts a program as if on another machine: in an empty directory, with an empty cache.
func (tc *testCluster) startProcess(program string, env []string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...), cluster: tc, ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = tc.TempDir(), &p.stdout, &p.stderr
	p.Env = append(append([]string{"HOME=" + p.Dir, "ASSAY_TEST_ROLE=assay-cluster"}, tc.env...), env...)
	must(p.StdinPipe())
	forkLock.Lock()
	defer forkLock.Unlock()
	tc.requireNoError(p.Start())
	go func() {
		_ = p.Wait() // ProcessState has the outcome.
		close(p.ended)
	}()
	tc.Cleanup(func() {
		p.kill()
		if tc.Failed() && p.stderr.String() != "" {
			tc.Logf("%q:\n%.3000s", args, p.stderr.String())
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended.
	<-p.ended
}

// expectExitCode waits for the process to end with a code, and returns its stdout.
func (p *process) expectExitCode(code int) string {
	p.cluster.Helper()
	select {
	case <-p.ended:
	case <-time.After(testTimeout):
		p.cluster.Fatalf("%q does not end", p.Args[1:])
	}
	if actual := p.ProcessState.ExitCode(); actual != code {
		p.cluster.Fatalf("%q exits %d, not %d", p.Args[1:], actual, code)
	}
	return p.stdout.String()
}

// expectResult waits for a run to end with a code, and opens its result.
func (p *process) expectResult(code int) *result.Folder {
	p.cluster.Helper()
	lines := strings.Split(strings.TrimSpace(p.expectExitCode(code)), "\n")
	dir := lines[len(lines)-1]
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Dir, dir)
	}
	return must(result.Open(dir))
}

// waitForStderr waits for stderr to match a pattern, and returns the pattern's last group.
func (p *process) waitForStderr(pattern string) string {
	p.cluster.Helper()
	var match []string
	p.cluster.waitUntil("stderr has "+pattern, func() bool {
		select {
		case <-p.ended:
			if !regexp.MustCompile(pattern).MatchString(p.stderr.String()) {
				p.cluster.Fatalf("%q has ended without saying %s", p.Args[1:], pattern)
			}
		default:
		}
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.stderr.String())
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) waitForJobID() string { return p.waitForStderr(`the job is (\S+)\n`) }

func (tc *testCluster) waitUntil(what string, met func() bool) {
	tc.Helper()
	for started := time.Now(); !met(); time.Sleep(100 * time.Millisecond) {
		if time.Since(started) > testTimeout {
			tc.Fatalf("timed out waiting until %s", what)
		}
	}
}

func formatDataEnv() string {
	return "ASSAY_DATA=" + must(filepath.Abs(cmp.Or(os.Getenv("ASSAY_DATA"), ".")))
}

func (tc *testCluster) startClient(args ...string) *process {
	return tc.startProcess(tc.program, []string{formatDataEnv()}, args...)
}

func (tc *testCluster) startLocal(args ...string) *process {
	return tc.startProcess(tc.program, []string{formatDataEnv(), "ASSAY_TEST_ROLE=assay"}, args...)
}

// startWorker starts one with a single core, unless args say otherwise.
func (tc *testCluster) startWorker(args ...string) *process {
	p := tc.startProcess(tc.program, []string{gateVariable + "=" + tc.gate}, append([]string{"worker", "--jobs", "1"}, args...)...)
	p.waitForStderr("is ready")
	return p
}

func (tc *testCluster) getStatus(job string) (j cluster.Job) {
	tc.requireNoError(json.Unmarshal([]byte(tc.startClient("status", job, "--json").expectExitCode(0)), &j))
	return j
}

// writeConfig writes a config beside its data, and returns its path.
func (tc *testCluster) writeConfig(text string) string {
	dir, rows := tc.TempDir(), "x,z,y\n"
	for i := range 60 {
		rows += fmt.Sprintf("%d,%d,%g\n", i, i*i%17, float64(i)/3+float64(i*i%17))
	}
	tc.requireNoError(os.WriteFile(filepath.Join(dir, "数据 1.csv"), []byte(rows), 0o666))
	tc.requireNoError(os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(text), 0o666))
	return filepath.Join(dir, "lab.yaml")
}

// assertSameResults compares two results' metrics, reported tables and models, byte for byte.
func (tc *testCluster) assertSameResults(actual, expected *result.Folder) {
	tc.Helper()
	if len(actual.Files) != len(expected.Files) || actual.Config != expected.Config || actual.Profile != expected.Profile || expected.Files[result.MetricsFile] == "" {
		tc.Errorf("%s: the files, configs or profiles differ:\n%v\n%v", expected.Name, actual.Files, expected.Files)
	}
	for name := range expected.Files {
		// Summaries hold timings.
		if name == result.MetricsFile || strings.HasPrefix(name, "tables/") || strings.HasPrefix(name, "models/") {
			if !bytes.Equal(must(actual.ReadFile(name)), must(expected.ReadFile(name))) {
				tc.Errorf("%s: %s differs from that of a local run", expected.Name, name)
			}
		}
	}
}
