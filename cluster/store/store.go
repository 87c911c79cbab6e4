// Package store keeps blobs under their SHA-256 in a shared directory or an S3 bucket,
// and checks each one that it reads.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"regexp"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // Opens s3:// URLs.
	"gocloud.dev/gcerrors"

	"assay/runner/stage"
)

// Key is the SHA-256 of a blob, in hexadecimal.
type Key string

func (k Key) path() string { return fmt.Sprintf("blobs/%.2s/%s", k, k) }

// ErrCorrupt marks a blob that does not match its Key.
var ErrCorrupt = errors.New("does not match its checksum")

// Store is an open directory or bucket. Several goroutines may use it.
type Store struct{ bucket *blob.Bucket }

// Open opens a directory, or an s3:// URL. No error repeats a URL, in case it holds a secret.
func Open(ctx context.Context, location string) (*Store, error) {
	bucket, err := openBucket(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	return &Store{bucket}, nil
}

// s3URLPattern finds the URLs to redact from the library's errors.
var s3URLPattern = regexp.MustCompile(`(?i)s3://\S*`)

func openBucket(ctx context.Context, location string) (*blob.Bucket, error) {
	if !strings.Contains(location, "://") {
		// A file can only be renamed into place from the same disk.
		return fileblob.OpenBucket(location, &fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	}
	u, err := url.Parse(location)
	if err == nil && (u.User != nil || strings.Contains(u.Query().Get("endpoint"), "@")) {
		return nil, errors.New("its URL holds a user or password; give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err != nil || u.Scheme != "s3" || strings.Contains(location, " ") || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("it must be a directory, or a URL such as s3://bucket?region=us-east-1&prefix=assay/, with no keys in it")
	}
	bucket, err := blob.OpenBucket(ctx, location)
	if err != nil {
		return nil, errors.New(s3URLPattern.ReplaceAllString(err.Error(), "URL:"))
	}
	return bucket, nil
}

// Close releases the store.
func (s *Store) Close() error { return s.bucket.Close() }

var binaryWriterOptions = &blob.WriterOptions{ContentType: "application/octet-stream"}

// Put stores plain data, and returns its key and size.
func (s *Store) Put(ctx context.Context, v any) (Key, int, error) {
	data, err := stage.Marshal(v)
	if err != nil {
		return "", 0, err
	}
	sum := sha256.Sum256(data)
	key := Key(hex.EncodeToString(sum[:]))
	return key, len(data), s.Write(ctx, key.path(), data)
}

// Get is the inverse of Put.
func (s *Store) Get(ctx context.Context, key Key, v any) error {
	data, err := s.bucket.ReadAll(ctx, key.path())
	if err != nil {
		return wrapReadError(key, err)
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != string(key) {
		return wrapReadError(key, ErrCorrupt)
	}
	return stage.Unmarshal(data, v)
}

func wrapReadError(key Key, err error) error {
	switch {
	case errors.Is(err, ErrCorrupt):
		return fmt.Errorf("%s in the store %w; delete it, and run the config again", key.path(), err)
	case gcerrors.Code(err) == gcerrors.NotFound:
		return fmt.Errorf("the store has no %s; every machine must name the same store", key.path())
	}
	return fmt.Errorf("cannot read the store: %w", err)
}

// copyChecked copies a blob, and returns ErrCorrupt unless it has the given key.
func copyChecked(w io.Writer, r io.Reader, key Key) error {
	hash := sha256.New()
	_, err := io.Copy(io.MultiWriter(w, hash), r)
	if err == nil && hex.EncodeToString(hash.Sum(nil)) != string(key) {
		return ErrCorrupt
	}
	return err
}

// Upload stores the file that has the given key, unless the store has it already.
func (s *Store) Upload(ctx context.Context, key Key, path string) error {
	if exists, err := s.bucket.Exists(ctx, key.path()); err != nil {
		return wrapReadError(key, err)
	} else if exists {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	w, err := s.bucket.NewWriter(ctx, key.path(), binaryWriterOptions)
	if err != nil {
		return wrapWriteError(err)
	}
	if err = copyChecked(w, f, key); err != nil {
		abort()
		_ = w.Close()
		return fmt.Errorf("cannot upload %s: %w", path, err)
	}
	return wrapWriteError(w.Close())
}

func wrapWriteError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write to the store: %w", err)
	}
	return nil
}

// Write stores a file for people to read, under a name with forward slashes.
func (s *Store) Write(ctx context.Context, name string, data []byte) error {
	return wrapWriteError(s.bucket.WriteAll(ctx, name, data, nil))
}

// Read is the inverse of Write.
func (s *Store) Read(ctx context.Context, name string) ([]byte, error) {
	return s.bucket.ReadAll(ctx, name)
}

// ListDirectories lists in order the directories that Write has made in one, each with a final slash.
func (s *Store) ListDirectories(ctx context.Context, directory string) ([]string, error) {
	var names []string
	for entries := s.bucket.List(&blob.ListOptions{Prefix: directory + "/", Delimiter: "/"}); ; {
		switch entry, err := entries.Next(ctx); {
		case errors.Is(err, io.EOF):
			return names, nil
		case err != nil:
			return nil, err
		case entry.IsDir:
			names = append(names, entry.Key)
		}
	}
}
