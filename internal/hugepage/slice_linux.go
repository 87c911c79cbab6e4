package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const pageBytes = 2 << 20

// MakeSlice is make. A slice of at least half a huge page is aligned to huge pages, and
// the system is asked to use them.
func MakeSlice[T any](length int) []T {
	elementBytes := int(unsafe.Sizeof(*new(T)))
	if length*elementBytes < pageBytes/2 {
		return make([]T, length)
	}
	alignedBytes := (length*elementBytes + pageBytes - 1) &^ (pageBytes - 1)
	padded := make([]T, (alignedBytes+pageBytes)/elementBytes+1)
	start := (int(-uintptr(unsafe.Pointer(&padded[0]))) & (pageBytes - 1)) / elementBytes
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&padded[start])), alignedBytes), unix.MADV_HUGEPAGE) // It is only a hint.
	return padded[start : start+length : start+length]
}
