package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/option"
)

// MaxErrors is the error count at which validation stops.
const MaxErrors = 1000

// Error wraps an error with its position in a config.
type Error struct {
	Pos Pos
	Err error
}

func (e *Error) Error() string {
	if e.Pos.Source == nil {
		return e.Err.Error()
	}
	msg := e.Pos.String() + ": " + e.Err.Error()
	if line := e.Pos.sourceLine(); line != "" {
		msg += punctuationHint(line) + "\n    " + strings.TrimSpace(line)
	}
	return msg
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error at the node's position.
func (n *Node) Errorf(format string, args ...any) error {
	return &Error{Pos: n.Pos, Err: fmt.Errorf(format, args...)}
}

// maxQuotedLineLength is the longest line of a config that a message quotes.
const maxQuotedLineLength = 200

func (p Pos) sourceLine() string {
	if p.Source == nil || p.Line < 1 || p.Line > len(p.lines) || len(p.lines[p.Line-1]) > maxQuotedLineLength {
		return ""
	}
	return p.lines[p.Line-1]
}

// punctuationHint points out characters that look like YAML's own but are not.
// An input method for Chinese types them, and pasting from a page brings others.
func punctuationHint(line string) string {
	line, _, _ = strings.Cut(line, " #")
	for _, lookalike := range [][2]string{
		{"：", `a full-width colon (：); type ": " instead`},
		{"，", `a full-width comma (，); type "," instead`},
		{"、", `an enumeration comma (、); type "," instead`},
		{"【", `a full-width bracket (【); type "[" instead`},
		{"｛", `a full-width brace (｛); type "{" instead`},
		{"“", `curly quotes (“); type straight ones instead`},
		{"‘", `curly quotes (‘); type straight ones instead`},
		{"\u3000", "a full-width space; type ordinary spaces instead"},
		{"\u00a0", "a non-breaking space; type ordinary spaces instead"},
	} {
		if strings.Contains(line, lookalike[0]) {
			return " (the line has " + lookalike[1] + ")"
		}
	}
	return ""
}

// OptionError is an error in an option, found by code that does not know where in
// the config the option is. Locate finds the position.
type OptionError = option.Error

// Flatten lists the errors that errors.Join put together.
func Flatten(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, e := range joined.Unwrap() {
		all = append(all, Flatten(e)...)
	}
	return all
}

// Locate gives each error in err a position: that of its option within n, or else n's
// own. Messages start with label, which names n.
func (n *Node) Locate(label string, err error) error {
	all := Flatten(err)
	for i, e := range all {
		var located *Error
		if errors.As(e, &located) && located.Pos.Source != nil {
			continue
		}
		at, name := n, label
		if option, ok := e.(*OptionError); ok {
			at, name, e = n.findNearest(option.Path), joinPath(label, option.Path), option.Err
		}
		if name != "" {
			e = fmt.Errorf("%s: %w", name, e)
		}
		all[i] = &Error{Pos: at.Pos, Err: e}
	}
	return errors.Join(all...)
}

// Join puts errors together in order of position, each once.
func Join(errs ...error) error {
	all := Flatten(errors.Join(errs...))
	line := func(err error) int {
		if e, ok := err.(*Error); ok {
			return e.Pos.Line
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b error) int { return cmp.Compare(line(a), line(b)) })
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(all, func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})...)
}

func joinPath(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}
