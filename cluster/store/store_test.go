package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/fetch"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCorruptionIsDetected(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	ctx, dir, file := t.Context(), filepath.Join(t.TempDir(), "共享 100%"), filepath.Join(t.TempDir(), "data.csv")
	s, err := Open(ctx, dir)
	requireNoError(t, err)
	key, _, err := s.Put(ctx, "value")
	requireNoError(t, err)
	var actual string
	requireNoError(t, s.Get(ctx, key, &actual))
	if actual != "value" {
		t.Errorf("got %q", actual)
	}
	requireNoError(t, os.WriteFile(filepath.Join(dir, key.path()), []byte("\x65other"), 0o666))
	if err := s.Get(ctx, key, &actual); !errors.Is(err, ErrCorrupt) {
		t.Errorf("Get of a changed blob gives %v", err)
	}
	if _, err := s.Download(ctx, key); !errors.Is(err, ErrCorrupt) {
		t.Errorf("Download of a changed blob gives %v", err)
	}

	requireNoError(t, os.WriteFile(file, []byte("old"), 0o666))
	sum, err := fetch.Checksum(file)
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(file, []byte("new"), 0o666))
	if err := s.Upload(ctx, Key(sum), file); !errors.Is(err, ErrCorrupt) {
		t.Errorf("Upload of a changed file gives %v", err)
	}
	if _, err := s.Download(ctx, Key(sum)); err == nil || !strings.Contains(err.Error(), "has no") {
		t.Errorf("the failed upload has left a blob: %v", err)
	}

	requireNoError(t, os.WriteFile(file, []byte("old"), 0o666))
	requireNoError(t, s.Upload(ctx, Key(sum), file))
	for range 2 { // The second time, this machine's copy is corrupt.
		path, err := s.Download(ctx, Key(sum))
		requireNoError(t, err)
		if data, _ := os.ReadFile(path); string(data) != "old" {
			t.Errorf("the copy holds %q", data)
		}
		requireNoError(t, os.WriteFile(path, []byte("bad"), 0o666))
	}
}

func TestErrorsOmitSecrets(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	for _, location := range []string{
		"s3://user:hunter2@bucket",
		"s3://user:hunter2/x@bucket",
		"s3://user:12/hunter2@bucket",
		"s3://bucket?endpoint=http://user:hunter2@127.0.0.1:1",
		"s3://bucket?endpoint=http://127.0.0.1:1&secret_key=hunter2",
		"s3://bucket?endpoint=http://127.0.0.1:1&secret_key=a: hunter2",
		"ftp://127.0.0.1/?token=hunter2",
	} {
		if _, err := Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", location, err)
		}
	}
}
