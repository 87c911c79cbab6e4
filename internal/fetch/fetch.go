// Package fetch finds a public data file by its checksum, and downloads it if this
// machine has no copy.
package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Finder says where to look for files.
type Finder struct {
	// DataDir is a directory of the user's own copies, under any names and at any depth. It may be empty.
	DataDir string
	// CacheDir holds downloads, in its subdirectory "downloads", named by checksum.
	CacheDir string
	// Offline forbids downloads.
	Offline bool
	// Progress, if set, wraps the body of a download. size is -1 if unknown. If the
	// reader that it returns is an io.Closer, it is closed when the download ends.
	Progress func(name string, size int64, body io.Reader) io.Reader
}

// Check returns an error unless address and sum are well formed.
func Check(address, sum string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%q is not an http or https address; a file on this machine goes under `path`", address)
	}
	if raw, err := hex.DecodeString(sum); err != nil || len(raw) != sha256.Size {
		return errors.New("a url needs the file's `sha256`, which is 64 hexadecimal digits; sha256sum prints it, as does Get-FileHash on Windows")
	}
	return nil
}

// Name returns the name of the file at a URL.
func Name(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return path.Base(u.Path)
}

// Checksum returns the SHA-256 of a file, in hexadecimal.
func Checksum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// Find returns the path of a file that has the checksum sum. It looks in DataDir,
// then in the cache, and only then downloads address.
func (f Finder) Find(ctx context.Context, address, sum string) (string, error) {
	if err := Check(address, sum); err != nil {
		return "", err
	}
	sum = strings.ToLower(sum)
	cached := filepath.Join(f.CacheDir, "downloads", sum)
	for _, candidate := range f.listCandidates(Name(address), cached) {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if hasChecksum(candidate, sum) {
			return candidate, nil
		}
	}
	if f.Offline {
		return "", fmt.Errorf("%s is not on this machine, and ASSAY_OFFLINE forbids downloading it; %s", Name(address), f.formatAdvice(address, sum))
	}
	if err := f.download(ctx, address, sum, cached); err != nil {
		return "", fmt.Errorf("cannot download %s: %w; %s", Name(address), err, f.formatAdvice(address, sum))
	}
	return cached, nil
}

func hasChecksum(path, sum string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	actual, err := Checksum(path)
	return err == nil && actual == sum
}

// maxCandidates bounds the search of a DataDir that is as large as a home directory.
const maxCandidates = 100_000

// listCandidates lists the files in DataDir and its subdirectories, the likeliest first: those
// called name, then the cached download, then those with name's extension, then the others.
func (f Finder) listCandidates(name, cached string) []string {
	var sameName, sameExtension, others []string
	visit := func(relative string, entry fs.DirEntry, err error) error {
		file := filepath.Join(f.DataDir, filepath.FromSlash(relative))
		switch {
		case err != nil: // An unreadable directory holds no copy.
		case len(sameName)+len(sameExtension)+len(others) >= maxCandidates:
			return fs.SkipAll
		case entry.IsDir():
			if relative != "." && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
		case entry.Name() == name:
			sameName = append(sameName, file)
		case strings.EqualFold(path.Ext(relative), path.Ext(name)):
			sameExtension = append(sameExtension, file)
		default:
			others = append(others, file)
		}
		return nil
	}
	if f.DataDir != "" {
		_ = fs.WalkDir(os.DirFS(f.DataDir), ".", visit) // visit returns no error.
	}
	return slices.Concat(sameName, []string{cached}, sameExtension, others)
}

// formatAdvice says how to supply the file by hand.
func (f Finder) formatAdvice(address, sum string) string {
	where := "in a directory, and set ASSAY_DATA to that directory"
	if f.DataDir != "" {
		where = "in " + f.DataDir + " (ASSAY_DATA), where no file has that checksum now"
	}
	return fmt.Sprintf("get %s (sha256 %s) and put it %s", address, sum, where)
}
