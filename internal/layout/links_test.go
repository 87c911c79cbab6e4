package layout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlockPattern   = regexp.MustCompile("(?ms)^```.*?^```")
	linkPattern        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingPattern     = regexp.MustCompile(`(?m)^#+ +(.*?)\s*$`)
	punctuationPattern = regexp.MustCompile(`[^\pL\pN _-]`)
)

// readProse returns a page without its blocks of code.
func readProse(t *testing.T, page string) string {
	t.Helper()
	text, err := fs.ReadFile(project, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlockPattern.ReplaceAllString(string(text), "")
}

// listAnchors names each heading as GitHub does.
func listAnchors(text string) (names []string) {
	for _, m := range headingPattern.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuationPattern.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	for _, page := range listFiles(t, ".md") {
		for _, m := range linkPattern.FindAllStringSubmatch(readProse(t, page), -1) {
			if strings.Contains(m[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(m[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, m[1])
			} else if anchor != "" && !slices.Contains(listAnchors(readProse(t, target)), anchor) {
				t.Errorf("%s links to %s, but there is no such heading", page, m[1])
			}
		}
	}
}
