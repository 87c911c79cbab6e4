package cluster

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"assay/cluster/store"
	"assay/runner/graph"
)

// recordIndex is a blob that lists blobs of Records. It links to the index before it, so
// one key stands for any number of results.
type recordIndex struct {
	Previous store.Key
	Parts    []store.Key
}

// maxConcurrentReads is the number of blobs that one machine reads at a time.
const maxConcurrentReads = 16

func (c *Cluster) putIndex(ctx context.Context, i recordIndex) (store.Key, error) {
	key, _, err := c.Store.Put(ctx, i)
	return key, err
}

// putRecords returns the key of an index that adds records to before.
func (c *Cluster) putRecords(ctx context.Context, before store.Key, records []graph.Encoded) (store.Key, error) {
	part, _, err := c.Store.Put(ctx, records)
	if err != nil {
		return "", err
	}
	return c.putIndex(ctx, recordIndex{before, []store.Key{part}})
}

// readRecords reads the Records under an index, except those under the earlier
// index known. It calls handleRecord serially.
func (c *Cluster) readRecords(ctx context.Context, key, known store.Key, handleRecord func(graph.Encoded) error) error {
	var parts []store.Key
	for key != known && key != "" {
		var i recordIndex
		if err := c.Store.Get(ctx, key, &i); err != nil {
			return err
		}
		key, parts = i.Previous, append(parts, i.Parts...)
	}
	var mu sync.Mutex
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(maxConcurrentReads)
	for _, part := range parts {
		readers.Go(func() error {
			var records []graph.Encoded
			err := c.Store.Get(ctx, part, &records)
			mu.Lock()
			defer mu.Unlock()
			for i := 0; err == nil && i < len(records); i++ {
				err = handleRecord(records[i])
			}
			return err
		})
	}
	return readers.Wait()
}
