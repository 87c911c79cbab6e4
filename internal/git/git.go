// Package git finds the commit that a file is at.
package git

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Revision is the state of a file in a repository.
type Revision struct {
	Commit string `json:"commit"`
	// Modified is set if the file differs from the commit, or is not in it.
	Modified bool `json:"modified,omitempty"`
}

// String abbreviates the commit, and marks a modified file with a plus sign.
func (r Revision) String() string {
	text := r.Commit[:min(len(r.Commit), 8)]
	if r.Modified {
		text += "+"
	}
	return text
}

const timeout = 5 * time.Second

// FindRevision returns the HEAD of the repository that holds path, which is a file or a
// directory. It is zero if there is no repository, no commit or no git program.
//
// It avoids git status, which runs any programs that the repository's own config names.
func FindRevision(ctx context.Context, path string) Revision {
	directory, err := filepath.Abs(path)
	content, readErr := os.ReadFile(path)
	if readErr == nil {
		directory = filepath.Dir(directory)
	}
	if err != nil || !isInRepository(directory) {
		return Revision{}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	runGit := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir = directory
		cmd.Env = append(cmd.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=") // A partial clone must not fetch.
		return cmd.Output()
	}
	commit, err := runGit("rev-parse", "--verify", "HEAD")
	if err != nil {
		return Revision{}
	}
	revision := Revision{Commit: strings.TrimSpace(string(commit))}
	if readErr == nil {
		committed, err := runGit("cat-file", "blob", "HEAD:./"+filepath.Base(path))
		revision.Modified = err != nil || !bytes.Equal(normalizeNewlines(committed), normalizeNewlines(content))
	}
	return revision
}

// isInRepository saves starting git, which on macOS may open a dialog that offers to install it.
func isInRepository(directory string) bool {
	if _, err := os.Stat(filepath.Join(directory, ".git")); err == nil {
		return true
	}
	parent := filepath.Dir(directory)
	return parent != directory && isInRepository(parent)
}

func normalizeNewlines(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
