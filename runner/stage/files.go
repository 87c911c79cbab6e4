package stage

import (
	"assay/internal/fetch"
	"assay/runner/config"
)

// FileSet is the options that name any number of data files. Embed it in a Source, in
// place of File. The runner reruns the stage when a file is added, removed or changed.
type FileSet struct {
	Path   []config.Path `opt:"path" compact:"yes" doc:"A file, a directory or a glob such as wells/**/*.las, relative to the config, or a list of them. Their rows are stacked."`
	URL    []string      `opt:"url" compact:"yes" doc:"Where to download the file from, in place of path, or a list of addresses."`
	SHA256 []string      `opt:"sha256" compact:"yes" doc:"The checksum of each file, in the same order. A url needs one."`
}

// LocalFile is a data file on this machine. Name is its path in the config, or the last
// element of its URL.
type LocalFile struct{ Path, Name string }

// ListFiles returns a File for each path or URL.
func (s *FileSet) ListFiles() []File {
	var files []File
	for _, path := range s.Path {
		files = append(files, File{Path: path, IsPattern: true})
	}
	for _, url := range s.URL {
		files = append(files, File{URL: url})
	}
	for i := range min(len(files), len(s.SHA256)) {
		files[i].SHA256 = s.SHA256[i]
	}
	return files
}

// Check implements config.Checker.
func (s *FileSet) Check() error {
	files := s.ListFiles()
	switch {
	case len(files) == 0:
		return Errorf("", "`path` is missing: it names the data file, unless `url` and `sha256` do")
	case len(s.Path) > 0 && len(s.URL) > 0:
		return Errorf("url", "give either path or url, not both")
	case len(s.SHA256) > 0 && len(s.SHA256) != len(files):
		return Errorf("sha256", "expected one checksum for each of the %d files, got %d", len(files), len(s.SHA256))
	}
	for _, f := range files[len(s.Path):] {
		if err := fetch.Check(f.URL, f.SHA256); err != nil {
			return Errorf("url", "%w", err)
		}
	}
	return nil
}

// WithMatches sets the files that each directory or glob matched, and returns e.
func (e *Env) WithMatches(matches map[File][]LocalFile) *Env {
	e.matches = matches
	return e
}

// LocalFiles returns the files of a FileSet, with each directory or glob expanded.
func (e *Env) LocalFiles(s *FileSet) []LocalFile {
	var files []LocalFile
	for _, f := range s.ListFiles() {
		switch matches := e.matches[f]; {
		case matches != nil:
			files = append(files, matches...)
		case f.URL != "":
			files = append(files, LocalFile{e.Path(f), fetch.Name(f.URL)})
		default:
			files = append(files, LocalFile{e.Path(f), string(f.Path)})
		}
	}
	return files
}
