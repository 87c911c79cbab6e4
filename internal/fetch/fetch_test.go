package fetch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const content = "a,b\n1,2\n"

var sum = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))

// startServer starts a server on the loopback interface, and counts its requests.
func startServer(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/my data.csv":
			_, _ = io.WriteString(w, content)
		case "/changed.csv":
			_, _ = io.WriteString(w, "other")
		case "/short.csv":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, content)
		case "/huge.csv":
			w.Header().Set("Content-Length", fmt.Sprint(int64(MaxBytes)+1))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestAFileIsDownloadedOnce(t *testing.T) {
	url, requests := startServer(t)
	var shown string
	f := Finder{CacheDir: t.TempDir(), Progress: func(name string, size int64, body io.Reader) io.Reader {
		shown = fmt.Sprint(name, " ", size)
		return body
	}}
	find := func() {
		path, err := f.Find(context.Background(), url+"/my%20data.csv", strings.ToUpper(sum))
		if actual, _ := os.ReadFile(path); err != nil || string(actual) != content {
			t.Errorf("got %q, %v", actual, err)
		}
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(find)
	}
	all.Wait()
	if requests.Load() != 1 || shown != "my data.csv 8" {
		t.Errorf("%d requests, and the progress of %q", requests.Load(), shown)
	}
	if err := os.WriteFile(filepath.Join(f.CacheDir, "downloads", sum), []byte("corrupt"), 0o600); err != nil {
		t.Fatal(err)
	}
	find()
}

func TestAFailedDownloadLeavesNothing(t *testing.T) {
	url, _ := startServer(t)
	f := Finder{CacheDir: t.TempDir()}
	for name, expected := range map[string]string{"changed.csv": "another checksum", "short.csv": "EOF", "huge.csv": "limit", "gone.csv": "404"} {
		if _, err := f.Find(context.Background(), url+"/"+name, sum); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v", name, err)
		}
		if left, _ := filepath.Glob(filepath.Join(f.CacheDir, "downloads", "*")); len(left) != 1 || filepath.Ext(left[0]) != ".lock" {
			t.Errorf("%s left %q", name, left)
		}
	}
}

func TestOffline(t *testing.T) {
	url, requests := startServer(t)
	f := Finder{DataDir: t.TempDir(), CacheDir: t.TempDir(), Offline: true}
	if err := os.WriteFile(filepath.Join(f.DataDir, "data.csv"), []byte("the right name only"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := f.Find(context.Background(), url+"/data.csv", sum)
	if err == nil || !strings.Contains(err.Error(), url+"/data.csv") || !strings.Contains(err.Error(), f.DataDir) {
		t.Errorf("got %v", err)
	}
	renamed := filepath.Join(f.DataDir, "renamed.txt")
	if err := os.WriteFile(renamed, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if path, err := f.Find(context.Background(), url+"/data.csv", sum); path != renamed || requests.Load() != 0 {
		t.Errorf("got %q, %v after %d requests", path, err, requests.Load())
	}
}

func TestDataDirIsSearchedWithItsSubdirectories(t *testing.T) {
	f := Finder{DataDir: t.TempDir(), CacheDir: t.TempDir(), Offline: true}
	expected := filepath.Join(f.DataDir, "wells", "2020", "renamed.txt")
	if err := os.MkdirAll(filepath.Dir(expected), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(expected, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if actual, err := f.Find(t.Context(), "http://localhost/data.csv", sum); err != nil || actual != expected {
		t.Errorf("got %q, %v, expected %q", actual, err, expected)
	}
}
