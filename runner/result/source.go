package result

import (
	"crypto/sha256"
	"encoding/hex"

	"assay/runner/fingerprint"
)

// Source is the fingerprint of the table that a stage read from files.
type Source struct {
	// Name is the stage's, followed by a cell's label if its table differs between cells.
	Name string `json:"name"`
	fingerprint.Table
	// HashesFile holds Table.Hashes within the result folder. A baseline keeps its checksum,
	// since it has no list of files.
	HashesFile     string `json:"hashes_file,omitempty"`
	HashesChecksum string `json:"hashes_checksum,omitempty"`
}

// NewSource returns the Source of a table whose hashes, if it has any, are written to hashesFile.
func NewSource(name string, t fingerprint.Table, hashesFile string) Source {
	s := Source{Name: name, Table: t}
	if len(t.Hashes) > 0 {
		sum := sha256.Sum256(t.Hashes)
		s.HashesFile, s.HashesChecksum = hashesFile, hex.EncodeToString(sum[:])
	}
	return s
}

// LoadHashes reads the sources' hashes from the run's result folder. A source whose file is
// absent or altered keeps none, so a comparison then gives less detail.
func (m *Manifest) LoadHashes(directory string) {
	for i, s := range m.Sources {
		f := Folder{Dir: directory, Manifest: Manifest{Files: map[string]string{s.HashesFile: s.HashesChecksum}}}
		m.Sources[i].Hashes, _ = f.ReadFile(s.HashesFile)
	}
}
