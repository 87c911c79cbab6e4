//go:build !linux

package hugepage

// MakeSlice is make. This system takes no hint about huge pages.
func MakeSlice[T any](length int) []T { return make([]T, length) }
