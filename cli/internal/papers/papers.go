// Package papers puts the built-in configs and their data on the disk.
package papers

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/configs"
	"assay/data"
	"assay/internal/atomicfile"
)

// Paper is a built-in config.
type Paper struct {
	Name string `json:"name"`
	// About is the config's opening comment.
	About  string `json:"about"`
	Config []byte `json:"-"`
}

// File returns where the config belongs under a directory that Write has filled.
func (p Paper) File(dir string) string { return filepath.Join(dir, "configs", p.Name+".yaml") }

type file struct {
	name    string
	content []byte
}

// listEmbeddedFiles lists embedded files by name. Reading them cannot fail.
func listEmbeddedFiles(directory string, embedded embed.FS) []file {
	var files []file
	entries, _ := embedded.ReadDir(".")
	for _, e := range entries {
		content, _ := embedded.ReadFile(e.Name())
		files = append(files, file{path.Join(directory, e.Name()), content})
	}
	return files
}

func listAllFiles() []file {
	return append(listEmbeddedFiles("configs", configs.Files), listEmbeddedFiles("data", data.Files)...)
}

// All lists the papers by name.
func All() []Paper {
	var all []Paper
	for _, f := range listEmbeddedFiles("", configs.Files) {
		first, _, _ := bytes.Cut(f.content, []byte("\n"))
		all = append(all, Paper{strings.TrimSuffix(f.name, ".yaml"), strings.Trim(string(first), "# \r"), f.content})
	}
	return all
}

// Find returns the paper that has a name.
func Find(name string) (Paper, bool) {
	for _, p := range All() {
		if p.Name == name {
			return p, true
		}
	}
	return Paper{}, false
}

// Written says what became of a file.
type Written struct {
	Path string `json:"path"`
	// Kept is set if a file with other content was there, and was left alone.
	Kept bool `json:"kept"`
}

// Write puts the configs and the data under dir. It overwrites nothing.
func Write(dir string) ([]Written, error) { return writeFiles(dir, false) }

// Unpack returns a directory under out that holds the configs and the data. It is named
// by their content, so what an old run points to outlasts an upgrade.
func Unpack(out string) (string, error) {
	h := sha256.New()
	for _, f := range listAllFiles() {
		h.Write(f.content)
	}
	dir := filepath.Join(out, ".built-in", hex.EncodeToString(h.Sum(nil)[:4]))
	_, err := writeFiles(dir, true)
	return dir, err
}

func writeFiles(dir string, restore bool) ([]Written, error) {
	var written []Written
	for _, f := range listAllFiles() {
		w := Written{Path: filepath.Join(dir, filepath.FromSlash(f.name))}
		old, err := os.ReadFile(w.Path)
		switch differs := err == nil && !bytes.Equal(old, f.content); {
		case errors.Is(err, fs.ErrNotExist), differs && restore:
			err = f.writeTo(w.Path)
		case differs:
			w.Kept = true
		}
		if err != nil {
			return nil, err
		}
		written = append(written, w)
	}
	return written, nil
}

func (f file) writeTo(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err := atomicfile.Replace(path, atomicfile.WriteBytes(f.content))
	// Windows rejects the rename if a second run has just put the file there and has it open.
	if now, _ := os.ReadFile(path); bytes.Equal(now, f.content) {
		return nil
	}
	return err
}
