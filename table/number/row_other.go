//go:build !amd64

package number

// scanPlain reads no cell: this architecture has no kernel.
func (r *Row) scanPlain(_ []byte, at, _, j int) (column, next int, last bool) { return j, at, false }
