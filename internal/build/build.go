// Package build identifies the running program.
package build

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/zeebo/xxh3"
)

// Platform is the operating system and architecture.
const Platform = runtime.GOOS + "/" + runtime.GOARCH

// Version returns the version that the Go toolchain took from the repository.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// The linker puts a hash of the whole executable near its start, unless it is told
// not to. Hashing the rest again would take a third of a small run's time.
const headSize = 32 << 10

var linkerIDPattern = regexp.MustCompile(`(Go\x00\x00|Go build ID: ")[\w-]{20}(/[\w-]{20}){3}`)

// ID returns a hash of the executable, so any change to the program changes it.
var ID = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the program to identify it: %w", err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	head, h := make([]byte, headSize), xxh3.NewSeed(uint64(info.Size()))
	if _, err := io.ReadFull(f, head); err != nil {
		return "", err
	}
	content := io.Reader(bytes.NewReader(head))
	if !linkerIDPattern.Match(head) {
		content = io.MultiReader(content, f)
	}
	if _, err := io.Copy(h, content); err != nil {
		return "", err
	}
	sum := h.Sum128().Bytes()
	return hex.EncodeToString(sum[:]), nil
})
