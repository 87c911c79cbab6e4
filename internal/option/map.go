package option

// Map is an option that maps names to values, and keeps their order.
type Map[T any] []Entry[T]

// Entry is a name in a Map, and its value.
type Entry[T any] struct {
	Key   string `cbor:"Key"`
	Value T      `cbor:"Value"`
}

// IsMap lets reflection distinguish a Map from other slices.
func (Map[T]) IsMap() {}
