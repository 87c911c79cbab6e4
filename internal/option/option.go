// Package option defines the error type for an invalid option. It is below both the
// runner and the file readers, which have options of their own.
package option

import "fmt"

// Error reports an invalid value of the option at a dotted path, which may be empty.
type Error struct {
	Path string
	Err  error
}

// Errorf returns an *Error.
func Errorf(path, format string, args ...any) error {
	return &Error{Path: path, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
