package cache

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Limits on the cache. Above either, the least recently used segments are evicted.
const (
	MaxBytes    = 2 << 30
	MaxSegments = 1000
)

// Segment is a file of the cache.
type Segment struct {
	Path string
	Size int64
	Used time.Time
}

var segmentName = regexp.MustCompile(`^[0-9a-f]{16}-[0-9a-f]{8}$`)

// Segments lists the cache in dir, most recently used first. It skips any
// other file, since ASSAY_CACHE may name a directory that holds the user's own.
func Segments(dir string) []Segment {
	var all []Segment
	shardEntries, _ := os.ReadDir(filepath.Join(dir, shardsDir)) // What cannot be read is not in the cache.
	for _, shardKey := range shardEntries {
		path := filepath.Join(dir, shardsDir, shardKey.Name())
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && segmentName.MatchString(entry.Name()) {
				all = append(all, Segment{filepath.Join(path, entry.Name()), info.Size(), info.ModTime()})
			}
		}
	}
	slices.SortFunc(all, func(a, b Segment) int { return b.Used.Compare(a.Used) })
	return all
}

// Remove deletes the segment, and its shard if that is then empty.
func (s Segment) Remove() error {
	if err := os.Remove(s.Path); err != nil && !os.IsNotExist(err) {
		return err
	}
	_ = os.Remove(filepath.Dir(s.Path)) // It fails while the shard holds others.
	return nil
}

func evictSegments(dir string) {
	var total int64
	for i, s := range Segments(dir) {
		total += s.Size
		if total > MaxBytes || i >= MaxSegments {
			_ = s.Remove() // The next run tries again.
		}
	}
}
