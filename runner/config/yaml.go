package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// Limits on a config, far above what a person writes.
const (
	MaxBytes = 1 << 20
	// These count aliases as expanded.
	MaxNodes = 200_000
	MaxText  = 4 << 20
	MaxDepth = 50
)

const backslashHint = `in double quotes a backslash starts an escape, such as \n or \t; write the path with forward slashes, or in single quotes`

// Load reads a config file. If the file can be parsed but has errors, such as a
// repeated key, Load returns both the tree and the errors.
func Load(path string) (*Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return Parse(data, &Source{Name: path, Dirs: []string{dir}})
}

// Parse is Load for the text of one YAML document.
func Parse(data []byte, src *Source) (*Node, error) {
	document := &Node{Pos: Pos{Source: src}}
	if len(data) > MaxBytes {
		return nil, document.Errorf("a config may have at most %d KiB", MaxBytes>>10)
	}
	data, _, err := transform.Bytes(textunicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return nil, document.Errorf("%w", err)
	}
	src.lines = strings.Split(string(data), "\n")
	for i, line := range src.lines {
		if !utf8.ValidString(line) {
			src.lines = nil
			return nil, &Error{Pos{src, i + 1}, errors.New("this line is not UTF-8; save the config as UTF-8")}
		}
	}

	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var doc, next yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, document.Errorf("the config is empty")
	} else if err != nil {
		return nil, locateSyntaxError(src, err)
	}
	c := converter{src: src}
	if err := decoder.Decode(&next); err != nil && !errors.Is(err, io.EOF) {
		return nil, locateSyntaxError(src, err)
	} else if err == nil && !isEmptyScalar(next.Content[0]) {
		c.addErrorf(&next, "a second YAML document starts here, after the one on line %d; a config is one document", doc.Content[0].Line)
	}
	root := c.convertNode(doc.Content[0], 0)
	if c.limitError != nil {
		return nil, c.limitError
	}
	return root, Join(c.errs...)
}

// ParseValue reads a value that is outside any file, such as a flag's.
func ParseValue(text string, src *Source) (*Node, error) {
	n, err := Parse([]byte(text), src)
	if err != nil {
		return nil, err
	}
	var clearLines func(*Node)
	clearLines = func(n *Node) {
		n.Pos.Line = 0
		for i, item := range n.Items {
			clearLines(item)
			if n.Kind == Mapping {
				clearLines(n.Keys[i])
			}
		}
	}
	clearLines(n)
	return n, nil
}

// syntaxLinePattern extracts the line number, which the YAML library returns in no other form.
var syntaxLinePattern = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func locateSyntaxError(src *Source, err error) error {
	msg, line := err.Error(), 1
	if m := syntaxLinePattern.FindStringSubmatch(msg); m != nil {
		msg = msg[len(m[0]):]
		if m[1] != "" {
			line, _ = strconv.Atoi(m[1])
		}
	}
	// The library often names a line next to the one with the error.
	for _, near := range []int{line, line + 1, line - 1, line + 2} {
		pos := Pos{src, near}
		text := pos.sourceLine()
		switch {
		case hasInvalidEscape(text):
			return &Error{pos, errors.New(backslashHint)}
		case strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
			return &Error{pos, errors.New("this line is indented with a tab; YAML needs spaces")}
		case punctuationHint(text) != "":
			return &Error{pos, errors.New(msg)}
		}
	}
	return &Error{Pos{src, line}, errors.New(msg)}
}

var doubleQuotedPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|\\"|$)`)

// hasInvalidEscape reports whether line has a double-quoted scalar with a backslash that
// YAML cannot parse, as in "D:\data".
func hasInvalidEscape(line string) bool {
	return slices.ContainsFunc(doubleQuotedPattern.FindAllString(line, -1), func(quoted string) bool {
		return strings.Contains(quoted, `\`) && yaml.Unmarshal([]byte(quoted), new(string)) != nil
	})
}

func isEmptyScalar(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Style == 0 && y.Value == ""
}

type converter struct {
	src        *Source
	nodeCount  int
	textBytes  int
	errs       []error
	limitError error
}

func (c *converter) addErrorf(y *yaml.Node, format string, args ...any) {
	if len(c.errs) < MaxErrors {
		c.errs = append(c.errs, &Error{Pos{c.src, y.Line}, fmt.Errorf(format, args...)})
	}
}

func (c *converter) convertNode(y *yaml.Node, depth int) *Node {
	n := &Node{Pos: Pos{c.src, y.Line}}
	c.nodeCount++
	c.textBytes += len(y.Value)
	if c.limitError == nil && (c.nodeCount > MaxNodes || c.textBytes > MaxText || depth > MaxDepth) {
		c.limitError = n.Errorf("with its aliases expanded, a config may have at most %d values and %d MiB of text, nested at most %d deep", MaxNodes, MaxText>>20, MaxDepth)
	}
	if c.limitError != nil {
		return n
	}
	switch y.Kind {
	case yaml.AliasNode:
		return c.convertNode(y.Alias, depth+1)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			if isEmptyScalar(item) {
				c.addErrorf(item, "a list item has no value")
				continue
			}
			n.Items = append(n.Items, c.convertNode(item, depth+1))
		}
	case yaml.MappingNode:
		n.Kind = Mapping
		c.convertMapping(n, y, depth)
	default:
		n.Text, n.Quoted = y.Value, y.Style&^yaml.TaggedStyle != 0
		if n.Quoted || n.Text != "null" && n.Text != "~" && n.Text != "" {
			n.Kind = Scalar
		}
		escaped := func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }
		// A tab alone is a delimiter, not an escape in a path.
		if y.Style&yaml.DoubleQuotedStyle != 0 && n.Text != "\t" && strings.ContainsFunc(n.Text, escaped) {
			c.addErrorf(y, "%s", backslashHint)
		}
	}
	return n
}

func (c *converter) convertMapping(n *Node, y *yaml.Node, depth int) {
	first := map[string]int{}
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		k, v := y.Content[i], y.Content[i+1]
		line, repeated := first[k.Value]
		c.textBytes += len(k.Value)
		switch {
		case k.Kind != yaml.ScalarNode:
			c.addErrorf(k, "a key must be a name")
		case k.Tag == "!!merge":
			if m := c.convertNode(v, depth+1); m.Kind == List {
				merged = append(merged, m.Items...)
			} else {
				merged = append(merged, m)
			}
		case repeated:
			c.addErrorf(k, "%q is given twice, on lines %d and %d", k.Value, line, k.Line)
		case isEmptyScalar(v) && strings.Contains(k.Value, ":"):
			c.addErrorf(k, "%q has no value; put a space after the colon", k.Value)
		case isEmptyScalar(v):
			c.addErrorf(k, "%q has no value; give it one, or remove it", k.Value)
		default:
			n.Keys = append(n.Keys, &Node{Kind: Scalar, Text: k.Value, Pos: Pos{c.src, k.Line}})
			n.Items = append(n.Items, c.convertNode(v, depth+1))
		}
		if !repeated {
			first[k.Value] = k.Line
		}
	}
	for _, m := range merged {
		if m.Kind != Mapping {
			c.addErrorf(y, "<< merges mappings only")
		}
		for i, k := range m.Keys {
			if _, ok := first[k.Text]; !ok {
				first[k.Text] = k.Pos.Line
				n.Keys, n.Items = append(n.Keys, k), append(n.Items, m.Items[i])
			}
		}
	}
}

// YAML returns the tree as a file that belongs in dir: each value that has been
// decoded as a Path is rewritten to name the same file from there. With no dir, it
// keeps its last element only.
func (n *Node) YAML(dir string) ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if err := encoder.Encode(n.toYAML(dir)); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return b.Bytes(), err
}

func (n *Node) toYAML(dir string) *yaml.Node {
	switch n.Kind {
	case Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case Scalar:
		y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
		if n.path != "" {
			y.Value = n.path
			if dir == "" {
				y.Value = filepath.Base(n.path)
			} else if rel, err := filepath.Rel(dir, n.path); err == nil {
				y.Value = rel
			}
			y.Value = filepath.ToSlash(y.Value)
		}
		if n.Quoted || slices.Contains([]string{"<<", "null", "~"}, y.Value) { // Plain, these would not be text.
			y.Style = yaml.SingleQuotedStyle
		}
		if strings.Contains(n.Text, "\n") {
			y.Style = yaml.LiteralStyle
		}
		return y
	}
	y := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for i, item := range n.Items {
		if n.Kind == Mapping {
			y.Content = append(y.Content, n.Keys[i].toYAML(dir))
		}
		y.Content = append(y.Content, item.toYAML(dir))
		if item.Kind > Scalar || strings.Contains(item.Text, "\n") {
			y.Style = 0
		}
	}
	if n.Kind == Mapping {
		// A line per option makes the difference between two configs readable.
		y.Kind, y.Style = yaml.MappingNode, 0
	}
	return y
}
