package config

import (
	"slices"
	"strconv"
	"strings"

	"assay/internal/suggest"
)

// Override replaces the whole value at a dotted path. A Null value removes it.
type Override struct {
	Path  string
	Value *Node
	Pos   Pos
}

// Overrides reads a Mapping from paths to values.
func Overrides(n *Node) ([]Override, error) {
	if n == nil {
		return nil, nil
	}
	if n.Kind != Mapping {
		return nil, n.Errorf("overrides are a mapping such as {model.c: 10}, not %s", n.Kind)
	}
	overrides := make([]Override, len(n.Keys))
	for i, k := range n.Keys {
		overrides[i] = Override{Path: k.Text, Value: n.Items[i], Pos: k.Pos}
	}
	return overrides, nil
}

// Overlaps reports whether one override's path is, or lies within, the other's.
func (o Override) Overlaps(other Override) bool {
	a, b := o.Path+".", other.Path+"."
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// Errorf returns an Error at the override's position.
func (o Override) Errorf(format string, args ...any) error {
	return (&Node{Pos: o.Pos}).Errorf(format, args...)
}

// Apply returns n with the override made. Mappings on the way to the value are
// created as needed: whether their keys are valid shows when they are decoded.
func (n *Node) Apply(o Override) (*Node, error) {
	if strings.Count(o.Path, ".") >= MaxDepth {
		return nil, o.Errorf("a path may have at most %d parts, got %d", MaxDepth, strings.Count(o.Path, ".")+1)
	}
	return n.applyAtPath(o, o.Path)
}

func (n *Node) applyAtPath(o Override, path string) (*Node, error) {
	if n == nil || n.Kind == Null {
		n = &Node{Kind: Mapping, Pos: o.Pos}
	}
	if n.Kind == Scalar { // `learner: svr` is short for `learner: {use: svr}`.
		n = (&Node{Kind: Mapping, Pos: n.Pos}).With(useKey, n)
	}
	key, rest, i := n.splitPath(path)
	if key == "" {
		return nil, o.Errorf("%q is not a path such as model.c", o.Path)
	}
	if n.Kind == List && i < 0 {
		return nil, o.Errorf("%s: %q is not an index in a list of %d; the first is 0", o.Path, key, len(n.Items))
	}
	value := o.Value
	if rest != "" {
		var child *Node
		if i >= 0 {
			child = n.Items[i]
		} else if value.Kind == Null {
			return nil, o.Errorf("%s: there is no %q to remove from%s", o.Path, key, suggest.Hint(key, n.Names()))
		}
		var err error
		if value, err = child.applyAtPath(o, rest); err != nil {
			return nil, err
		}
	}
	if n.Kind == Mapping {
		// A Null stays in the tree, so that decoding still checks its key.
		located := *value
		if i < 0 && value.Kind != Scalar {
			located.Pos = o.Pos
			value = &located
		}
		return n.With(key, value), nil
	}
	out := *n
	out.Items = slices.Clone(n.Items)
	if value.Kind == Null {
		out.Items = slices.Delete(out.Items, i, i+1)
	} else {
		out.Items[i] = value
	}
	return &out, nil
}

// splitPath takes the first key off a path, and finds its position in n, or -1. A key
// may itself hold dots, so the longest that exists is taken.
func (n *Node) splitPath(path string) (key, rest string, i int) {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		if i := n.findKey(path[:end]); i >= 0 {
			return path[:end], path[min(end+1, len(path)):], i
		}
	}
	key, rest, _ = strings.Cut(path, ".")
	if i, err := strconv.Atoi(key); err == nil && n.Kind == List && i >= 0 && i < len(n.Items) {
		return key, rest, i
	}
	return key, rest, -1
}

// Head returns the key of the Mapping n that a path starts with, if there is one.
func (n *Node) Head(path string) (key string, ok bool) {
	if n == nil {
		return "", false
	}
	key, _, i := n.splitPath(path)
	return key, i >= 0
}

// Lookup returns the node at a dotted path, or nil.
func (n *Node) Lookup(path string) *Node {
	for path != "" {
		_, rest, i := n.splitPath(path)
		if i < 0 {
			return nil
		}
		n, path = n.Items[i], rest
	}
	return n
}

// findNearest returns the node at path, or the last one on the way to it.
func (n *Node) findNearest(path string) *Node {
	_, rest, i := n.splitPath(path)
	if i < 0 {
		return n
	}
	return n.Items[i].findNearest(rest)
}
