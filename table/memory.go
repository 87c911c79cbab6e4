package table

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// MemorySize returns, in bytes, the least of the machine's memory, the container's and GOMEMLIMIT.
var MemorySize = sync.OnceValue(func() float64 {
	size := uint64(debug.SetMemoryLimit(-1))
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil {
			size = min(size, limit)
		}
	}
	return float64(size)
})

// CheckMemory returns an error if so many cells cannot be held at once, since the
// system would end the process without a word. what names them.
func CheckMemory(what string, cells int) error {
	const mib = 1 << 20
	if required := 8 * float64(cells); required > MemorySize() {
		return Errorf("%s would take %.0f MiB of memory, and there are %.0f MiB; keep fewer rows or columns, or use a larger machine",
			what, required/mib, MemorySize()/mib)
	}
	return nil
}

// Size returns the number of cells.
func (t *Table) Size() int { return t.Len() * len(t.Columns) }
