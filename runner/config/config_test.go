package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	n, err := Parse([]byte(text), &Source{Name: "c.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestParse(t *testing.T) {
	for text, expected := range map[string]string{
		"a: [NO, NULL, 1.10, 010, '~', null]":         "{a: [NO, NULL, 1.10, 010, ~, null]}",
		"\ufeffa: 1\r\nb: 砂岩\r\n":                     "{a: 1, b: 砂岩}",
		"\xff\xfea\x00:\x00 \x001\x00":                "{a: 1}",
		"---\na: 1\n---\n":                            "{a: 1}",
		`a: "\t"`:                                     "{a: \t}",
		"a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}":       "{a: {p: 1, q: 2}, b: {q: 3, p: 1}}",
		"a: {<<: [{p: 1}, {p: 2, q: 2}]}\nb: 'D:\\n'": `{a: {p: 1, q: 2}, b: D:\n}`,
	} {
		if actual := mustParse(t, text).String(); actual != expected {
			t.Errorf("%q gives %s, expected %s", text, actual, expected)
		}
	}
}

func TestParseErrors(t *testing.T) {
	aliasBomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		aliasBomb += fmt.Sprintf("a%d: &a%[1]d [%sx]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for _, c := range []struct{ text, expected string }{
		{"a: {b:1}", `c.yaml:1: "b:1" has no value; put a space after the colon`},
		{"a:\n  - 1\n  -\n", "c.yaml:3: a list item has no value"},
		{"a: 1\n[b]: 2", "c.yaml:2: a key must be a name"},
		{"a: 1\nb: \xc9\xb0\xd1\xd2", "c.yaml:2: this line is not UTF-8"},
		{"a: {<<: 1}", "<< merges mappings only"},
		{"a: &a [*a]", "nested at most 50 deep"},
		{strings.Repeat("[", MaxDepth+2) + strings.Repeat("]", MaxDepth+2), "nested at most 50 deep"},
		{aliasBomb, "at most 200000 values"},
		{"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 50) + "]", "4 MiB of text"},
		{strings.Repeat("#", MaxBytes+1), "at most 1024 KiB"},
	} {
		if _, err := Parse([]byte(c.text), &Source{Name: "c.yaml"}); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.40q gives %v, expected %s", c.text, err, c.expected)
		}
	}
}

func TestParseNumber(t *testing.T) {
	for text, expected := range map[string]float64{
		"010": 10, "1e-3": 1e-3, "2^-10": 1.0 / 1024, "10^-3": 1e-3, "10 ^ 22": 1e22, "-2^2": -4, "4^0.5": 2, "7^0": 1, "0^2": 0, "0^0.5": 0,
		"7%": 0.07, "12.5 %": 0.125, "1_000": 1000, ".5": 0.5, "+5.": 5,
	} {
		if actual, err := ParseNumber(text); actual != expected || err != nil {
			t.Errorf("%s gives %v, %v", text, actual, err)
		}
	}
	for _, text := range []string{"", "0x10", "1,5", "1_0", "inf", "nan", "1e999", "2^2000", "0^-1", "2^", "%", "２"} {
		if actual, err := ParseNumber(text); err == nil {
			t.Errorf("%q gives %v", text, actual)
		}
	}
	for e := -300; e <= 300; e++ {
		expected, _ := strconv.ParseFloat(fmt.Sprint("1e", e), 64)
		if actual, _ := ParseNumber(fmt.Sprint("10^", e)); actual != expected {
			t.Errorf("10^%d gives %v", e, actual)
		}
	}
}

func TestApply(t *testing.T) {
	const text = "{a: {b: 1, c: [x, y]}, a.d: 2, m: svr}"
	for _, c := range []struct{ path, value, expected string }{
		{"a", "{e: 3}", "{a: {e: 3}, a.d: 2, m: svr}"},
		{"a.b", "null", "{a: {b: null, c: [x, y]}, a.d: 2, m: svr}"},
		{"a.c.1", "z", "c: [x, z]"},
		{"a.c.0", "null", "c: [y]"},
		{"a.d", "3", "}, a.d: 3,"},
		{"m.c", "3", "m: {use: svr, c: 3}"},
		{"n.o.p", "3", "n: {o: {p: 3}}"},
		{"a.c.2", "z", "not an index in a list of 2"},
		{"a..b", "1", "is not a path"},
		{"n.o", "null", `there is no "n" to remove from`},
		{strings.Repeat("a.", MaxDepth) + "a", "1", "at most 50 parts"},
	} {
		before := mustParse(t, text)
		after, err := before.Apply(Override{Path: c.path, Value: mustParse(t, c.value)})
		if actual := fmt.Sprint(after, err); !strings.Contains(actual, c.expected) || before.String() != text {
			t.Errorf("%s=%s gives %s, and leaves %s", c.path, c.value, actual, before)
		}
	}
}

type shape interface{ isShape() }

type box struct {
	Sides int          `opt:"sides" default:"4" min:"3"`
	Size  *float64     `opt:"size"`
	Open  bool         `opt:"open" default:"true"`
	Names []string     `opt:"names"`
	Marks Map[float64] `opt:"marks"`
	Inner shape        `opt:"inner"`
	File  Path         `opt:"file"`
}

func (*box) isShape() {}

var boxes = Parts{{"box", reflect.TypeFor[box]()}}

func TestDecodeFindsEveryError(t *testing.T) {
	var s shape
	err := boxes.Decode(mustParse(t, "use: box\nsides: 2\nopen: maybe\ninner:\n  use: box\n  sides: 1e30\n  nmaes: [a]\n  size: [1]\n  inner: {sides: 5}"), &s, "lid")
	actual := Flatten(Join(err))
	expected := []string{
		"c.yaml:2: lid.sides: must be at least 3, not 2",
		`c.yaml:3: lid.open: "maybe" is not true or false`,
		"c.yaml:6: lid.inner.sides: 1e30 is too large",
		`c.yaml:7: lid.inner: unknown option "nmaes"; did you mean "names"?`,
		"c.yaml:8: lid.inner.size: expected a single value, but found a list",
		"c.yaml:9: lid.inner.inner: `use` is missing",
	}
	if len(actual) != len(expected) {
		t.Fatal(err)
	}
	for i := range expected {
		if !strings.HasPrefix(actual[i].Error(), expected[i]) {
			t.Errorf("got %v, expected %s", actual[i], expected[i])
		}
	}
}

// A result folder's config, a saved model and a tuned candidate all depend on this.
func TestOptionsSurviveYAML(t *testing.T) {
	name := rapid.OneOf(rapid.StringMatching(`[\pL\pN\pP\pS ]{1,8}`),
		rapid.SampledFrom([]string{"null", "~", "NO", "1.10", "<<", "a: b", "#", "- x", " x ", "\t", "a\nb", "*a", "", "---", `C:\new`}))
	var draw func(t *rapid.T) *box
	draw = func(t *rapid.T) *box {
		b := &box{Sides: rapid.IntRange(3, 1<<30).Draw(t, "sides"), Size: rapid.Ptr(rapid.Float64(), true).Draw(t, "size"), Open: rapid.Bool().Draw(t, "open")}
		b.Names = append(b.Names, rapid.SliceOf(name).Draw(t, "names")...)
		for i, key := range rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "marks") {
			b.Marks = append(b.Marks, Entry[float64]{Key: key, Value: float64(i)})
		}
		if rapid.Bool().Draw(t, "nested") {
			b.Inner = draw(t)
		}
		return b
	}
	rapid.Check(t, func(t *rapid.T) {
		expected := draw(t)
		text, err := boxes.Encode(expected).YAML("")
		if err != nil {
			t.Fatal(err)
		}
		var actual shape
		n, err := Parse(text, &Source{})
		if err == nil {
			err = boxes.Decode(n, &actual, "")
		}
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestPathsAreRebased(t *testing.T) {
	dir := t.TempDir()
	n, err := Parse([]byte(`{file: '..\data\a.csv', names: [a.csv]}`), &Source{Dirs: []string{filepath.Join(dir, "configs")}})
	var b box
	if err != nil || boxes.Decode(n, &b, "") != nil || string(b.File) != filepath.Join(dir, "data", "a.csv") {
		t.Fatal(b.File, err)
	}
	if text, _ := n.YAML(filepath.Join(dir, "reports", "x")); string(text) != "file: '../../data/a.csv'\nnames: [a.csv]\n" {
		t.Errorf("got\n%s", text)
	}
}
