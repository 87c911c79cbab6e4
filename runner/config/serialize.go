package config

// SerializedNode is a tree as plain data. It keeps each value's position and each path's
// meaning, so that on another machine the tree gives the same options and errors.
type SerializedNode struct {
	Sources []serializedSource
	Root    serializedNode
}

type serializedSource struct {
	Name        string
	Dirs, Lines []string
}

type serializedNode struct {
	Kind Kind
	// Source counts from 1, with 0 for none.
	Source, Line int
	Text, Path   string           `cbor:",omitempty"`
	Quoted       bool             `cbor:",omitempty"`
	Items, Keys  []serializedNode `cbor:",omitempty"`
}

// Serialize returns the tree as plain data.
func (n *Node) Serialize() *SerializedNode {
	f, sources := &SerializedNode{}, map[*Source]int{nil: 0}
	var serialize func(*Node) serializedNode
	serialize = func(n *Node) serializedNode {
		src := n.Pos.Source
		if _, seen := sources[src]; !seen {
			f.Sources = append(f.Sources, serializedSource{src.Name, src.Dirs, src.lines})
			sources[src] = len(f.Sources)
		}
		out := serializedNode{Kind: n.Kind, Source: sources[src], Line: n.Pos.Line, Text: n.Text, Path: n.path, Quoted: n.Quoted}
		for _, key := range n.Keys {
			out.Keys = append(out.Keys, serialize(key))
		}
		for _, item := range n.Items {
			out.Items = append(out.Items, serialize(item))
		}
		return out
	}
	f.Root = serialize(n)
	return f
}

// Deserialize is the inverse of Serialize.
func (f *SerializedNode) Deserialize() *Node {
	sources := map[int]*Source{}
	for i, s := range f.Sources {
		sources[i+1] = &Source{s.Name, s.Dirs, s.Lines}
	}
	var deserialize func(serializedNode) *Node
	deserialize = func(n serializedNode) *Node {
		out := &Node{Kind: n.Kind, Pos: Pos{sources[n.Source], n.Line}, Text: n.Text, path: n.Path, Quoted: n.Quoted}
		for _, key := range n.Keys {
			out.Keys = append(out.Keys, deserialize(key))
		}
		for _, item := range n.Items {
			out.Items = append(out.Items, deserialize(item))
		}
		return out
	}
	return deserialize(f.Root)
}
