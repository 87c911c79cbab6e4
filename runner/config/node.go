// Package config reads YAML strictly. It keeps each value's spelling and position,
// applies overrides by path, and decodes into tagged structs with every error
// located. It is the only package that knows the YAML library.
package config

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind is the shape of a Node.
type Kind uint8

// The shapes of a Node.
const (
	Null Kind = iota // A plain `null` or `~`.
	Scalar
	List
	Mapping
)

func (k Kind) String() string {
	return [...]string{"null", "a single value", "a list", "a mapping"}[k]
}

// Source is a file, or a command-line flag, that nodes were read from.
type Source struct {
	Name string
	// Dirs are the directories that a relative path is looked for in, in order.
	Dirs  []string
	lines []string
}

// Pos is a position in a Source. Line is 0 where lines do not apply.
type Pos struct {
	*Source
	Line int
}

func (p Pos) String() string {
	switch {
	case p.Source == nil:
		return ""
	case p.Line == 0:
		return p.Name
	}
	return fmt.Sprintf("%s:%d", p.Name, p.Line)
}

// Node is a YAML value. Trees share nodes, so an override copies what it changes.
type Node struct {
	Kind Kind
	Pos  Pos
	// Text is a Scalar as written. Its type is up to whoever decodes it.
	Text   string
	Quoted bool
	// Items holds a List's items, or a Mapping's values in the order of its Keys.
	Items []*Node
	Keys  []*Node
	// path is the file that Text names, once it has been decoded as a Path.
	path string
}

// Text returns a Scalar.
func Text(s string) *Node { return &Node{Kind: Scalar, Text: s} }

// Get returns the value of key in a Mapping, or nil.
func (n *Node) Get(key string) *Node {
	if i := n.findKey(key); i >= 0 && n.Items[i].Kind != Null {
		return n.Items[i]
	}
	return nil
}

func (n *Node) findKey(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Keys, func(k *Node) bool { return k.Text == key })
}

// Names returns a Mapping's keys.
func (n *Node) Names() []string {
	if n == nil {
		return nil
	}
	names := make([]string, len(n.Keys))
	for i, k := range n.Keys {
		names[i] = k.Text
	}
	return names
}

// Without returns a Mapping less some keys.
func (n *Node) Without(keys ...string) *Node {
	return n.filterKeys(func(key string) bool { return !slices.Contains(keys, key) })
}

// Only returns a Mapping with none but some keys.
func (n *Node) Only(keys ...string) *Node {
	return n.filterKeys(func(key string) bool { return slices.Contains(keys, key) })
}

func (n *Node) filterKeys(keep func(key string) bool) *Node {
	out := &Node{Kind: Mapping, Pos: n.Pos}
	for i, k := range n.Keys {
		if keep(k.Text) {
			out.Keys, out.Items = append(out.Keys, k), append(out.Items, n.Items[i])
		}
	}
	return out
}

// HasPath reports whether a value within n has been decoded as a Path.
func (n *Node) HasPath() bool { return n.path != "" || slices.ContainsFunc(n.Items, (*Node).HasPath) }

// With returns a Mapping in which key has the given value.
func (n *Node) With(key string, value *Node) *Node {
	out := *n
	out.Items = slices.Clone(n.Items)
	if i := n.findKey(key); i >= 0 {
		out.Items[i] = value
		return &out
	}
	out.Keys = append(slices.Clip(n.Keys), &Node{Kind: Scalar, Text: key, Pos: value.Pos})
	out.Items = append(out.Items, value)
	return &out
}

// String returns the node on one line, for labels and messages.
func (n *Node) String() string {
	parts := make([]string, len(n.Items))
	for i, item := range n.Items {
		parts[i] = item.String()
		if n.Kind == Mapping {
			parts[i] = n.Keys[i].Text + ": " + parts[i]
		}
	}
	switch n.Kind {
	case Null:
		return "null"
	case List:
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return n.Text
}

// MarshalJSON keeps the order of keys, so equal nodes give equal bytes.
func (n *Node) MarshalJSON() ([]byte, error) { return n.appendJSON(nil), nil }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case Null:
		return append(b, "null"...)
	case Scalar:
		_, notNumber := strconv.ParseFloat(n.Text, 64)
		if !n.Quoted && (n.Text == "true" || n.Text == "false" || notNumber == nil && jsontext.Value(n.Text).IsValid()) {
			return append(b, n.Text...)
		}
		return appendJSONString(b, n.Text)
	}
	brackets := "[]"
	if n.Kind == Mapping {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Mapping {
			b = append(appendJSONString(b, n.Keys[i].Text), ':')
		}
		b = item.appendJSON(b)
	}
	return append(b, brackets[1])
}

func appendJSONString(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // Invalid UTF-8 becomes U+FFFD.
	return b
}
