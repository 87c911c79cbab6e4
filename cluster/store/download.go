package store

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"assay/internal/atomicfile"
	"assay/internal/fetch"
	"assay/runner/cache"
)

// downloadRetention is how long this machine keeps a copy that no job has asked for.
const downloadRetention = 14 * 24 * time.Hour

// Download returns the path of this machine's copy of a blob, and makes one if there
// is none that matches the key.
func (s *Store) Download(ctx context.Context, key Key) (string, error) {
	dir, err := cache.Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "cluster")
	path := filepath.Join(dir, filepath.Base(string(key)))
	if sum, err := fetch.Checksum(path); err == nil && sum == string(key) {
		return path, os.Chtimes(path, time.Time{}, time.Now())
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	pruneDownloads(dir)
	r, err := s.bucket.NewReader(ctx, key.path(), nil)
	if err != nil {
		return "", wrapReadError(key, err)
	}
	defer func() { _ = r.Close() }()
	if err := atomicfile.Replace(path, func(w io.Writer) error { return copyChecked(w, r, key) }); err != nil {
		return "", wrapReadError(key, err)
	}
	return path, nil
}

func pruneDownloads(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be removed now is tried at the next download.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && len(entry.Name()) == 64 && time.Since(info.ModTime()) > downloadRetention {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
