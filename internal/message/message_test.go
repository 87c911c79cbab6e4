package message

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// templateCall matches a call of the function t in an HTML template.
var templateCall = regexp.MustCompile(`[{(]-? ?(t|count) ("(?:[^"\\]|\\.)*")`)

// collectMessages returns each message in the module, with a file that uses it.
func collectMessages(t *testing.T) map[string]string {
	t.Helper()
	module, messages := os.DirFS("../.."), map[string]string{}
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		extension := path.Ext(name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"testdata", "reports", "bench", "dist"}, entry.Name())):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go") || extension != ".go" && extension != ".html":
			return nil
		}
		source, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		record := func(literal string, isCount bool) {
			text, err := strconv.Unquote(literal)
			if err != nil {
				t.Fatalf("%s: %s: %v", name, literal, err)
			}
			if isCount {
				text = formatCountMessage(text)
			}
			messages[text] = name
		}
		if extension == ".html" {
			for _, match := range templateCall.FindAllStringSubmatch(string(source), -1) {
				record(match[2], match[1] == "count")
			}
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			argument, isCount := findMessageArgument(node)
			if field, ok := node.(*ast.KeyValueExpr); ok && path.Dir(name) == "learn/metric" && types.ExprString(field.Key) == "Label" {
				argument = field.Value // Every metric's label is a message.
			}
			switch argument := argument.(type) {
			case *ast.BasicLit:
				record(argument.Value, isCount)
			case *ast.BinaryExpr:
				t.Errorf("%s concatenates a message; use one string literal", name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

// findMessageArgument returns the argument that holds the message, if node calls this package.
func findMessageArgument(node ast.Node) (argument ast.Expr, isCount bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil, false
	}
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil, false
	}
	receiver, _ := function.X.(*ast.Ident)
	switch name := function.Sel.Name; {
	case name == "Translate", name == "Translatef", name == "Mark" && receiver != nil && receiver.Name == "message":
		return call.Args[0], false
	case name == "TranslateCount":
		return call.Args[1], true
	}
	return nil, false
}

func TestCatalogMatchesSource(t *testing.T) {
	messages := collectMessages(t)
	for english, file := range messages {
		if loadChinese()[english] == "" {
			t.Errorf("%s: zh.tsv has no translation of %q", file, english)
		}
	}
	for english := range loadChinese() {
		if messages[english] == "" {
			t.Errorf("zh.tsv translates %q, which is not used", english)
		}
	}
}

var verbPattern = regexp.MustCompile(`%%|%([-+#0]*\d*(?:\.\d+)?)(?:\[(\d+)\])?([a-z])`)

// listVerbs returns the distinct verbs of a format, each with the index of its argument.
func listVerbs(format string) (verbs []string) {
	index := 0
	for _, match := range verbPattern.FindAllStringSubmatch(format, -1) {
		if match[0] == "%%" {
			continue
		}
		index++
		if match[2] != "" {
			index, _ = strconv.Atoi(match[2])
		}
		verbs = append(verbs, strconv.Itoa(index)+":"+match[1]+match[3])
	}
	slices.Sort(verbs)
	return slices.Compact(verbs)
}

func TestTranslationsKeepVerbs(t *testing.T) {
	for line := range strings.Lines(chineseCatalog) {
		english, chinese, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if expected, actual := listVerbs(english), listVerbs(chinese); !slices.Equal(actual, expected) {
			t.Errorf("%q has the verbs %v, expected %v as in %q", chinese, actual, expected, english)
		}
		if other := loadChinese()[english]; other != chinese {
			t.Errorf("%q is translated as both %q and %q", english, chinese, other)
		}
	}
}

func TestTranslate(t *testing.T) {
	for _, c := range [][2]string{
		{Language("").TranslateCount(1, "trial"), "1 trial"},
		{English.TranslateCount(2, "trial"), "2 trials"},
		{Chinese.TranslateCount(1, "trial"), "1 次试验"},
		{Chinese.Translate("no such message"), "no such message"},
		{English.JoinSentences("A.", "", "B."), "A. B."},
		{Chinese.JoinSentences("甲。", "乙。"), "甲。乙。"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, expected %q", c[0], c[1])
		}
	}
}
