package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"assay/internal/fetch"
	"assay/internal/par"
	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
	"assay/table/file"
)

// fastHashThreshold is the size from which a file, or a directory of files, is identified by XXH3, unless the
// config states its SHA-256. That would take longer than reading the table does.
const fastHashThreshold = 16 << 20

// LocatedFiles holds the data files of a plan, as another Job resolved them.
type LocatedFiles struct {
	Files map[stage.File]graph.FileLocation
	Data  []result.Data
}

// locateFiles finds or downloads each data file of the plan.
func (j *Job) locateFiles(ctx context.Context, p *plan.Plan, cacheDir string) (map[stage.File]graph.FileLocation, error) {
	if found := j.options.LocatedFiles; found != nil {
		j.Data = found.Data
		return found.Files, nil
	}
	offline := os.Getenv("ASSAY_OFFLINE")
	finder := fetch.Finder{DataDir: os.Getenv("ASSAY_DATA"), CacheDir: cacheDir, Offline: offline != "" && offline != "0"}
	if j.options.Progress != nil {
		finder.Progress = j.options.Progress.Download
	}
	files, readers := p.Files()
	located := map[stage.File]graph.FileLocation{}
	j.Data = []result.Data{}
	var errs []error
	seen := map[result.Data]bool{}
	for i, f := range files {
		location, data, err := j.locatePattern(ctx, finder, f)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		located[f] = location
		errs = append(errs, readers[i].Locate(err))
		for _, d := range data {
			if !seen[d] {
				seen[d], j.Data = true, append(j.Data, d)
			}
		}
	}
	return located, config.Join(errs...)
}

// locatePattern is locateFile for a File that may be a directory or a glob.
func (j *Job) locatePattern(ctx context.Context, finder fetch.Finder, f stage.File) (graph.FileLocation, []result.Data, error) {
	location := graph.FileLocation{Path: string(f.Path)}
	paths := []string{location.Path}
	if f.IsPattern {
		var skipped []string
		var err error
		if paths, skipped, err = file.Expand(location.Path); err != nil {
			return location, nil, stage.Errorf("path", "%w", err)
		} else if skipped != nil {
			j.warnings = append(slices.Clip(j.warnings), file.DescribeSkipped(skipped))
		}
	}
	if paths[0] == location.Path {
		location, data, err := locateFile(ctx, finder, f, 0)
		return location, []result.Data{data}, err
	}
	if f.SHA256 != "" {
		return location, nil, stage.Errorf("sha256", "a checksum is for one file, but %s is a directory or a glob; list the files", f.Path)
	}
	location.Matches = make([]graph.FileLocation, len(paths))
	data := make([]result.Data, len(paths))
	var totalSize int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil { // locateFile reports the error.
			totalSize += info.Size()
		}
	}
	err := par.For(ctx, len(paths), func(_, i int) (err error) {
		location.Matches[i], data[i], err = locateFile(ctx, finder, stage.File{Path: config.Path(paths[i])}, totalSize)
		location.Matches[i].Name = paths[i]
		return err
	})
	base := filepath.Dir(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, base+string(filepath.Separator)) && filepath.Dir(base) != base {
			base = filepath.Dir(base)
		}
	}
	hash := sha256.New()
	for i, path := range paths {
		if relative, err := filepath.Rel(base, path); err == nil {
			data[i].Name = filepath.ToSlash(relative)
		}
		_, _ = fmt.Fprintf(hash, "%q %s\n", data[i].Name, data[i].Checksum) // A hash does not fail.
	}
	location.Checksum = "files:" + hex.EncodeToString(hash.Sum(nil))
	return location, data, err
}

// locateFile finds and hashes one file. totalSize is that of the directory or glob that matched it, or 0.
func locateFile(ctx context.Context, finder fetch.Finder, f stage.File, totalSize int64) (location graph.FileLocation, data result.Data, err error) {
	location.Path, data = string(f.Path), result.Data{Name: filepath.Base(string(f.Path)), URL: f.URL}
	if f.URL != "" {
		data.Name, data.Checksum = fetch.Name(f.URL), "sha256:"+strings.ToLower(f.SHA256)
		if location.Path, err = finder.Find(ctx, f.URL, f.SHA256); err != nil {
			return location, data, stage.Errorf("url", "%w", err)
		}
	}
	location.Info, err = os.Stat(location.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return location, data, stage.Errorf("path", "there is no file %s%s", location.Path, suggestFileName(location.Path))
	} else if err == nil && !location.Info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", location.Path)
	}
	if err == nil && f.URL == "" {
		data.Checksum, err = computeChecksum(ctx, location.Path, f.SHA256 == "" && max(location.Info.Size(), totalSize) > fastHashThreshold)
		if err == nil && f.SHA256 != "" && !strings.EqualFold(data.Checksum, "sha256:"+f.SHA256) {
			return location, data, stage.Errorf("sha256", "%s has another checksum, %s", location.Path, data.Checksum)
		}
	}
	location.Checksum = data.Checksum
	if err != nil {
		return location, data, stage.Errorf("path", "%w", err)
	}
	return location, data, nil
}

func suggestFileName(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // With no directory there is no hint.
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	if nearest, isClose := suggest.FindNearest(filepath.Base(path), names); isClose {
		return suggest.FormatSuggestion(nearest)
	}
	return "; a path is relative to the config file"
}

// hashChunkSize is the length of the chunks that are hashed in parallel.
const hashChunkSize = 8 << 20

// computeChecksum returns a file's SHA-256 or, if fast is set, the XXH3 of its chunks' XXH3s.
func computeChecksum(ctx context.Context, path string, fast bool) (string, error) {
	if !fast {
		sum, err := fetch.Checksum(path)
		return "sha256:" + sum, err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	sums := make([]byte, 16*((size+hashChunkSize-1)/hashChunkSize))
	err = par.For(ctx, len(sums)/16, func(_, i int) error {
		h := xxh3.New()
		_, err := io.CopyBuffer(h, io.NewSectionReader(f, int64(i)*hashChunkSize, hashChunkSize), make([]byte, 128<<10))
		*(*[16]byte)(sums[16*i:]) = h.Sum128().Bytes()
		return err
	})
	sum := xxh3.Hash128(sums).Bytes()
	return "xxh3-8m:" + hex.EncodeToString(sum[:]), err
}
