package store

import (
	"context"
	"errors"
	"io"
	"path"
	"time"

	"gocloud.dev/blob"
)

// Blob describes a stored blob.
type Blob struct {
	Key      Key
	Size     int64
	Modified time.Time
}

// ListBlobs lists every blob. It ignores any other file.
func (s *Store) ListBlobs(ctx context.Context) ([]Blob, error) {
	var blobs []Blob
	entries := s.bucket.List(&blob.ListOptions{Prefix: "blobs/"})
	for {
		entry, err := entries.Next(ctx)
		if errors.Is(err, io.EOF) {
			return blobs, nil
		} else if err != nil {
			return nil, wrapReadError("", err)
		}
		if key := Key(path.Base(entry.Key)); len(key) == 64 && key.path() == entry.Key {
			blobs = append(blobs, Blob{key, entry.Size, entry.ModTime})
		}
	}
}

// Delete removes a blob.
func (s *Store) Delete(ctx context.Context, key Key) error {
	return wrapWriteError(s.bucket.Delete(ctx, key.path()))
}
