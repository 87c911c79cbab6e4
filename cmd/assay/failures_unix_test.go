//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"assay/runner/result"
)

const endlessConfig = "testdata/endless.yaml"

// startOnTerminal starts p with a terminal for stderr, and reads that until it shows text.
// rest returns all that it has shown once p has ended.
func (h *harness) startOnTerminal(p *process, text string) (rest func() string) {
	screen, terminal, err := pty.Open()
	if err != nil {
		h.Skip("there is no pseudo-terminal: ", err)
	}
	h.Cleanup(func() { _ = screen.Close() })
	h.requireNoError(pty.Setsize(screen, &pty.Winsize{Rows: 24, Cols: 100}))
	p.Stderr = terminal
	h.requireNoError(p.Start())
	h.requireNoError(terminal.Close())
	var shown strings.Builder
	for buffer := make([]byte, 4096); !strings.Contains(shown.String(), text); {
		n, err := screen.Read(buffer)
		shown.Write(buffer[:n])
		if err != nil {
			h.Fatalf("the terminal never showed %q: %v\n%s", text, err, &shown)
		}
	}
	return func() string {
		_, _ = io.Copy(&shown, screen) // On Linux the end is an error.
		return shown.String()
	}
}

func TestSignalInTheSolver(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			h := newHarness(t)
			// The small cell takes long enough for its model to go to the disk at once.
			slower := []string{"--set", "matrix.size.small={data.rows: 3000}"}
			p := h.newProcess(append([]string{"run", endlessConfig}, slower...)...)
			rest := h.startOnTerminal(p, "1/2 trials")
			h.requireNoError(p.Process.Signal(signal))
			// The solver would take far longer than this, so it is no race.
			hung := time.AfterFunc(20*time.Second, func() { _ = p.Process.Kill() })
			shown := rest()
			_ = p.Wait()
			if !hung.Stop() {
				t.Fatal("the program went on")
			}
			if code := p.ProcessState.ExitCode(); signal != os.Kill && (code != 130 || !strings.HasSuffix(shown, "interrupted\r\n")) {
				t.Errorf("the exit code is %d, after %q", code, shown)
			}
			if !regexp.MustCompile(`endless 1/2 trials \[=+>-+\] .* so far, .* left`).MatchString(shown) || p.stdout.Len() > 0 {
				t.Errorf("the terminal shows %q, and stdout %q", shown, &p.stdout)
			}
			if left, _ := filepath.Glob(filepath.Join(h.out, "*", "*")); len(left) > 0 {
				t.Errorf("it left %q", left)
			}
			again := h.runConfig(append([]string{endlessConfig, "--set", "matrix.size.large=null"}, slower...)...)
			if timings := h.readFile(again, result.TimingsFile); !regexp.MustCompile(`model,.*,cached`).MatchString(timings) {
				t.Errorf("the finished work was not reused:\n%s", timings)
			}
		})
	}
}

func TestCtrlCLeavesAWholeFolderOrNone(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	started := time.Now()
	baseDirectory := filepath.Dir(h.runConfig(smallConfig, "--no-cache").Dir)
	duration, finished := time.Since(started), 1
	const moments = 16
	for i := range time.Duration(moments) {
		p := h.newProcess("run", smallConfig, "--no-cache")
		h.requireNoError(p.Start())
		time.Sleep(duration * (i + 1) / moments)
		h.requireNoError(p.Process.Signal(os.Interrupt))
		// A signal that comes before the program has started, or as it ends, kills it.
		_ = p.Wait()
		if p.ProcessState.ExitCode() == 0 || p.stdout.Len() > 0 {
			finished++
		} else if p.ProcessState.Exited() && (p.ProcessState.ExitCode() != 130 || p.stderr.String() != "interrupted\n") {
			t.Fatalf("%v\n%s", p.ProcessState, &p.stderr)
		}
		if all := result.Versions(baseDirectory); len(all) != finished || len(h.listCompleteRuns(baseDirectory)) != finished {
			t.Fatalf("%d runs finished, and there are %q", finished, all)
		}
	}
}

func TestProgressStaysOffStdout(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	p := h.newProcess("run", smallConfig)
	h.startOnTerminal(p, "")()
	h.requireNoError(p.Wait())
	h.openIntact(p.resultFolder())
	if strings.ContainsAny(p.stdout.String(), "\x1b\r") {
		t.Errorf("stdout has %q", &p.stdout)
	}
}

// TestFullDisk limits the size of files, so that each limit stops another write.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	shell, err := exec.LookPath("sh")
	h.requireNoError(err)
	limited := func(blocks int, args ...string) (*process, error) {
		p := h.newProcess(args...)
		p.Path, p.Args = shell, append([]string{"sh", "-c", "ulimit -f " + strconv.Itoa(blocks) + ` && exec "$@"`, "sh"}, p.Args...)
		return p, p.Run()
	}
	expected := h.runConfig(smallConfig, "--no-cache")
	h.runCommand("baseline", expected.Dir)
	for _, blocks := range []int{0, 1, 8, 32} {
		h.cache = t.TempDir()
		before := result.Versions(filepath.Dir(expected.Dir))
		p, _ := limited(blocks, "run", smallConfig)
		if message := p.stderr.String(); p.ProcessState.ExitCode() != 1 || !strings.HasPrefix(message, "error: cannot write the result") || !strings.Contains(message, "too large") {
			t.Fatalf("with %d blocks: %v\n%s", blocks, p.ProcessState, message)
		}
		if after := result.Versions(filepath.Dir(expected.Dir)); len(after) != len(before) {
			t.Errorf("with %d blocks it left a folder", blocks)
		}
		h.assertSameMetrics("with a cache that was cut short", h.openIntact(expected.Dir), h.runConfig(smallConfig))
	}
	if _, err := limited(1, "baseline", "small", "--reason", "a test"); err == nil || h.getPinnedVersion() != expected.Version {
		t.Errorf("baseline gave %v, and the pin is %s", err, h.getPinnedVersion())
	}
}
