package grid

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLayouts(t *testing.T) {
	g := New("rock", "blank", "f_1")
	g.Add("砂岩", "", "0.5")
	g.Add("a|b\n\x1b&", "", "-12.25")
	g = g.WithoutEmptyColumns()
	for actual, expected := range map[string]string{
		g.String(): `
rock       f_1
砂岩       0.5
a|b  &  -12.25
`,
		g.Markdown(): `
| rock     |   f\_1 |
| -------- | -----: |
| 砂岩     |    0.5 |
| a\|b  \& | -12.25 |
`,
		g.LaTeX("5% ± 1"): `
\begin{table}
\centering
\caption{5\% $\pm$ 1}
\begin{tabular}{lr}
\toprule
rock             &   f\_1 \\
\midrule
砂岩             &    0.5 \\
a\textbar{}b  \& & -12.25 \\
\bottomrule
\end{tabular}
\end{table}
`,
	} {
		if actual != expected[1:] {
			t.Errorf("got\n%sexpected%s", actual, expected)
		}
	}
}

func TestTextNeverBreaksTheLayout(t *testing.T) {
	escapes := regexp.MustCompile(`\\.`)
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.OneOf(rapid.String(), rapid.StringMatching(`[|&\\\n\r<a]*`))
		row := rapid.SliceOfN(cell, 3, 3)
		g := &Grid{row.Draw(t, "header"), rapid.SliceOf(row).Draw(t, "rows")}
		rows := len(g.Rows) + 1
		if actual := strings.Count(g.String(), "\n"); actual != rows {
			t.Fatalf("the text has %d lines", actual)
		}
		if bare := escapes.ReplaceAllString(g.Markdown(), ""); strings.Count(bare, "|") != 4*(rows+1) || strings.Contains(bare, "<") {
			t.Fatalf("the Markdown is broken:\n%s", g.Markdown())
		}
		if bare := escapes.ReplaceAllString(g.LaTeX(""), ""); strings.Count(bare, "&") != 2*rows {
			t.Fatalf("the LaTeX is broken:\n%s", g.LaTeX(""))
		}
	})
}
