package cluster

import (
	"context"
	"fmt"
	"strings"

	"assay/cluster/store"
	"assay/internal/fetch"
	"assay/runner"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// bundle is all that another machine needs to make a job's plan and find its data.
// Schedules keep one for later builds, so its fields must keep their meaning.
type bundle struct {
	Config   *config.SerializedNode
	Profile  string
	Warnings []string
	// Path and Overrides are those of the client's plan.
	Path      string   `cbor:",omitempty"`
	Overrides []string `cbor:",omitempty"`
	Files     []bundledFile
	Data      []result.Data
	// Font is the config's font file, if it names one.
	Font store.Key
}

// bundledFile keeps the path that the file has on the client. Elsewhere that is
// only its name in messages.
type bundledFile struct {
	File     stage.File
	Checksum string
	Key      store.Key
	// Matches holds the files of a directory or a glob, which has no Key itself.
	Matches []bundledFile `cbor:"Matches,omitempty" json:"Matches,omitempty"`
}

// uploadBundle uploads a job's config and data.
func (c *Cluster) uploadBundle(ctx context.Context, job *runner.Job) (key store.Key, err error) {
	p := job.Graph.Plan
	b := bundle{Config: p.Config.Serialize(), Profile: p.Profile, Warnings: p.Warnings, Path: p.Path, Overrides: p.Overrides, Data: job.Data}
	files, _ := p.Files()
	for _, f := range files {
		bundled, err := c.bundleFile(ctx, f, job.Graph.Files[f])
		if err != nil {
			return "", err
		}
		b.Files = append(b.Files, bundled)
	}
	if figure.IsFontFile(p.Font) {
		if b.Font, err = c.uploadFile(ctx, graph.FileLocation{Path: p.Font}); err != nil {
			return "", err
		}
	}
	key, _, err = c.Store.Put(ctx, b)
	return key, err
}

func (c *Cluster) uploadFile(ctx context.Context, at graph.FileLocation) (key store.Key, err error) {
	sum, known := strings.CutPrefix(at.Checksum, "sha256:")
	if !known {
		if sum, err = fetch.Checksum(at.Path); err != nil {
			return "", err
		}
	}
	if at.Changed() {
		return "", fmt.Errorf("%s changed during the run; run again", at.Path)
	}
	return store.Key(sum), c.Store.Upload(ctx, store.Key(sum), at.Path)
}

// downloadBundle is the inverse of uploadBundle. Without withData, the files cannot be read.
func (c *Cluster) downloadBundle(ctx context.Context, key store.Key, withData bool) (*plan.Plan, *runner.LocatedFiles, error) {
	var b bundle
	if err := c.Store.Get(ctx, key, &b); err != nil {
		return nil, nil, err
	}
	p, err := plan.New(b.Config.Deserialize(), plan.Changes{})
	if err != nil {
		return nil, nil, runner.InputError{Err: err}
	}
	p.Profile, p.Warnings, p.Path, p.Overrides = b.Profile, b.Warnings, b.Path, b.Overrides
	if b.Font != "" {
		if p.Font, err = c.Store.Download(ctx, b.Font); err != nil {
			return nil, nil, err
		}
	}
	found := &runner.LocatedFiles{Files: map[stage.File]graph.FileLocation{}, Data: b.Data}
	for _, f := range b.Files {
		if found.Files[f.File], err = c.unbundleFile(ctx, f, withData); err != nil {
			return nil, nil, err
		}
		// A bundle of an earlier build has no IsPattern.
		pattern := f.File
		pattern.IsPattern = true
		if _, exists := found.Files[pattern]; !exists && pattern.URL == "" {
			found.Files[pattern] = found.Files[f.File]
		}
	}
	return p, found, nil
}

// bundleFile uploads a file, or each file of a directory or a glob.
func (c *Cluster) bundleFile(ctx context.Context, f stage.File, at graph.FileLocation) (b bundledFile, err error) {
	b = bundledFile{File: f, Checksum: at.Checksum}
	if at.Matches == nil {
		b.Key, err = c.uploadFile(ctx, at)
		return b, err
	}
	for _, match := range at.Matches {
		bundled, err := c.bundleFile(ctx, stage.File{Path: config.Path(match.Name)}, match)
		if err != nil {
			return b, err
		}
		b.Matches = append(b.Matches, bundled)
	}
	return b, nil
}

// unbundleFile is the inverse of bundleFile.
func (c *Cluster) unbundleFile(ctx context.Context, b bundledFile, withData bool) (at graph.FileLocation, err error) {
	at = graph.FileLocation{Checksum: b.Checksum, Name: string(b.File.Path)}
	if b.Matches == nil && withData {
		at.Path, err = c.Store.Download(ctx, b.Key)
		return at, err
	}
	for _, bundled := range b.Matches {
		match, err := c.unbundleFile(ctx, bundled, withData)
		if err != nil {
			return at, err
		}
		at.Matches = append(at.Matches, match)
	}
	return at, nil
}
