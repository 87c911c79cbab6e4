package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLaterRunsGetTheLastValue(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := os.MkdirTemp(root, "")
		expected := map[[2]Key][]byte{}
		for run := range rapid.IntRange(1, 3).Draw(t, "runs") {
			c := Open(dir)
			for i := range rapid.IntRange(0, 8).Draw(t, "puts") {
				at := [2]Key{{rapid.ByteMax(1).Draw(t, "shard")}, {rapid.ByteMax(3).Draw(t, "key")}}
				size := rapid.SampledFrom([]int{1, 100, bufferSize - headerSize, bufferSize + 1}).Draw(t, "size")
				expected[at] = bytes.Repeat([]byte{byte(10*run + i)}, size)
				c.Put(at[0], at[1], expected[at], rapid.Bool().Draw(t, "flush"))
			}
			c.Close()
			time.Sleep(time.Millisecond) // Some clocks tick no faster.
		}
		for i := range byte(8) {
			at := [2]Key{{i / 4}, {i % 4}}
			if actual := Open(dir).Get(at[0], at[1])[0]; !bytes.Equal(actual, expected[at]) {
				t.Fatalf("value %d has %d bytes, expected %d", i, len(actual), len(expected[at]))
			}
		}
	})
}

var sampleKeys = []Key{{1}, {2}, {3}}

func sampleValue(k Key) []byte { return fmt.Appendf(nil, "value %d", k[0]) }

// createSampleCache returns a cache's directory, with the path and content of its one segment.
func createSampleCache(t testing.TB) (dir, path string, data []byte) {
	dir = t.TempDir()
	c := Open(dir)
	for _, k := range sampleKeys {
		c.Put(Key{}, k, sampleValue(k), false)
	}
	c.Close()
	path = Segments(dir)[0].Path
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	return dir, path, data
}

func TestCorruptValueIsAbsent(t *testing.T) {
	dir, path, data := createSampleCache(t)
	entry := len(data) / len(sampleKeys)
	for at := range data {
		flipped := bytes.Clone(data)
		flipped[at] ^= 0x10
		for _, corrupt := range [][]byte{flipped, data[:at]} {
			requireNoError(t, os.WriteFile(path, corrupt, 0o666))
			for i, actual := range Open(dir).Get(Key{}, sampleKeys...) {
				// Those after the corruption may be lost too.
				if intact := bytes.Equal(actual, sampleValue(sampleKeys[i])); i < at/entry && !intact || actual != nil && (i == at/entry || !intact) {
					t.Fatalf("with corruption at byte %d, value %d is %q", at, i, actual)
				}
			}
		}
	}
}

func FuzzSegment(f *testing.F) {
	dir, path, data := createSampleCache(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		requireNoError(t, os.WriteFile(path, data, 0o666))
		for _, value := range Open(dir).Get(Key{}, sampleKeys...) {
			if !bytes.Contains(data, value) {
				t.Errorf("%q was never stored", value)
			}
		}
	})
}

func TestEvictionKeepsWhatWasUsedLast(t *testing.T) {
	dir, used, _ := createSampleCache(t)
	oldTime := time.Now().Add(-time.Hour)
	requireNoError(t, os.Chtimes(used, oldTime, oldTime.Add(-time.Hour)))
	other := filepath.Join(dir, shardsDir, "other")
	requireNoError(t, os.Mkdir(other, 0o777))
	userFile := filepath.Join(other, "notes.txt")
	requireNoError(t, os.WriteFile(userFile, nil, 0o666))
	for i := range MaxSegments {
		path := filepath.Join(other, fmt.Sprintf("%016x-00000000", i))
		requireNoError(t, os.WriteFile(path, nil, 0o666))
		requireNoError(t, os.Chtimes(path, oldTime, oldTime))
	}
	c := Open(dir)
	c.Get(Key{}, sampleKeys[0])
	c.Put(Key{1}, Key{}, []byte("new"), false)
	c.Close()
	c = Open(dir)
	if _, err := os.Stat(userFile); err != nil || len(Segments(dir)) != MaxSegments || c.Get(Key{}, sampleKeys[0])[0] == nil || c.Get(Key{1}, Key{})[0] == nil {
		t.Errorf("%d segments are left, or the wrong ones: %v", len(Segments(dir)), err)
	}
}

func TestNoCacheAndAnUnwritableOne(t *testing.T) {
	_, file, _ := createSampleCache(t)
	for _, c := range []*Cache{nil, Open(file)} {
		c.Put(Key{}, Key{}, []byte("lost"), true)
		if err := c.Flush(); (err == nil) != (c == nil) || c.Get(Key{}, Key{})[0] != nil {
			t.Errorf("Flush gave %v, or there is a value", err)
		}
		c.Close()
	}
}
