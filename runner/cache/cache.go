// Package cache keeps small values on disk by key, within a size limit.
//
// A run appends its values to a segment file of its own, so thousands of them cost
// one file, and runs need no lock. Segments are grouped into shards, so that a run reads
// only those that can concern it. Every value has a checksum, and a corrupt or
// half-written one is simply absent.
package cache

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Key is the hash of all that a value depends on.
type Key [32]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Dir returns the cache's directory: ASSAY_CACHE, or one in the user's cache directory.
func Dir() (string, error) {
	if dir := os.Getenv("ASSAY_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "assay"), err
}

// Cache is one run's view of the cache. Several goroutines may use it. A nil *Cache
// holds nothing and keeps nothing.
type Cache struct {
	dir string

	mu           sync.Mutex
	shards       map[Key]*shard
	writtenBytes int64
	err          error
}

type shard struct {
	dir    string
	index  map[Key]valueLocation
	writer *segmentWriter
}

// Open returns the cache in dir, which need not exist yet.
func Open(dir string) *Cache { return &Cache{dir: dir, shards: map[Key]*shard{}} }

const shardsDir = "stages"

func (c *Cache) loadShard(name Key) *shard {
	s := c.shards[name]
	if s == nil {
		s = &shard{dir: filepath.Join(c.dir, shardsDir, name.String()[:32]), index: map[Key]valueLocation{}}
		// Names sort by time, so a later value replaces an earlier one.
		entries, _ := os.ReadDir(s.dir) // What cannot be read is not in the cache.
		for _, entry := range entries {
			scanSegment(&segment{path: filepath.Join(s.dir, entry.Name())}, s.index)
		}
		c.shards[name] = s
	}
	return s
}

// Get returns the values of keys in a shard, with nil for those that it lacks. It
// sees what other runs had written when this one first used the shard.
func (c *Cache) Get(shardKey Key, keys ...Key) [][]byte {
	values := make([][]byte, len(keys))
	if c == nil {
		return values
	}
	c.mu.Lock()
	index := c.loadShard(shardKey).index
	c.mu.Unlock()
	indexesBySegment := map[*segment][]int{}
	for i, key := range keys {
		if p, ok := index[key]; ok {
			indexesBySegment[p.segment] = append(indexesBySegment[p.segment], i)
		}
	}
	for seg, at := range indexesBySegment {
		f, err := os.Open(seg.path)
		if err != nil {
			continue
		}
		for _, i := range at {
			values[i] = index[keys[i]].readValue(f)
		}
		_ = f.Close()
		_ = os.Chtimes(seg.path, time.Time{}, time.Now()) // Only eviction's order depends on it.
	}
	return values
}

// Put adds a value. It reaches the disk at once if flush is set, and else soon.
// After a failure, which Flush returns, the cache takes no more.
func (c *Cache) Put(shardKey, key Key, value []byte, flush bool) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil || c.writtenBytes+int64(len(value)) > MaxBytes/2 {
		return
	}
	s := c.loadShard(shardKey)
	if s.writer == nil {
		s.writer = newSegmentWriter(s.dir)
	}
	c.writtenBytes += int64(len(value)) + headerSize
	c.err = s.writer.append(key, value, flush)
}

// Flush writes what is pending, and returns the first failure so far.
func (c *Cache) Flush() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.shards {
		if s.writer != nil && c.err == nil {
			c.err = s.writer.flush()
		}
	}
	return c.err
}

// Close writes what it can of what is pending, and evicts what is over the limits.
func (c *Cache) Close() {
	if c != nil && c.writtenBytes > 0 {
		_ = c.Flush() // A caller that needs the error calls Flush first.
		evictSegments(c.dir)
	}
}
