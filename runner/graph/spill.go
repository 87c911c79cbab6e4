package graph

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"assay/runner/stage"
)

// A table's size in memory is estimated from these.
const (
	bytesPerValue  = 8
	bytesPerColumn = 128
)

// TableSpill moves the tables of later repeats from memory to a temporary file, once they
// exceed a budget. Several goroutines may use it. A nil *TableSpill leaves them in memory.
type TableSpill struct {
	mu sync.Mutex
	// budget is the bytes of tables that may still stay in memory.
	budget int
	file   *os.File
	size   int64
	// isUnwritable is set after a failed write. Tables then stay in memory.
	isUnwritable bool
	readError    error
}

// SpillTables keeps at most budget bytes of later repeats' tables in memory from now on.
// The others can be read until the result is closed.
func (g *Graph) SpillTables(budget int) *TableSpill {
	g.Spill = &TableSpill{budget: budget}
	for _, n := range g.Nodes {
		g.Spill.offload(n)
	}
	return g.Spill
}

func (s *TableSpill) offload(n *Node) {
	if s == nil || n.Record == nil || n.retention != RetainSummary || len(n.Record.Report.Tables) == 0 {
		return
	}
	report := &n.Record.Report
	if s.reserve(report.Tables) {
		return
	}
	encoded, err := stage.Marshal(report.Tables)
	if err != nil {
		return
	}
	if offset, isWritten := s.append(encoded); isWritten {
		length := len(encoded)
		report.OffloadTables(func() []stage.NamedTable { return s.read(offset, length) })
	}
}

// reserve reports whether the tables fit in what is left of the budget.
func (s *TableSpill) reserve(tables []stage.NamedTable) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, named := range tables {
		s.budget -= bytesPerValue*named.Table.Size() + bytesPerColumn*len(named.Table.Columns)
	}
	return s.budget >= 0 || s.isUnwritable
}

func (s *TableSpill) append(encoded []byte) (offset int64, isWritten bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "assay-tables-"); err == nil {
			_ = os.Remove(s.file.Name()) // So that a killed run leaves nothing. Windows allows it only after Close.
		}
	}
	if err == nil {
		_, err = s.file.WriteAt(encoded, s.size)
	}
	offset, s.isUnwritable = s.size, err != nil
	s.size += int64(len(encoded))
	return offset, err == nil
}

func (s *TableSpill) read(offset int64, length int) (tables []stage.NamedTable) {
	encoded := make([]byte, length)
	_, err := s.file.ReadAt(encoded, offset)
	if err == nil {
		err = stage.Unmarshal(encoded, &tables)
	}
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.readError = cmp.Or(s.readError, fmt.Errorf("cannot read trials' tables back from a temporary file: %w", err))
		return nil
	}
	return tables
}

// Err returns the first failure to read tables back. Those tables were reported as absent.
func (s *TableSpill) Err() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.readError
}

// Close removes the file.
func (s *TableSpill) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
