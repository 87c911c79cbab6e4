package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	// variableMathPattern matches the functions whose last bits depend on the architecture.
	variableMathPattern = regexp.MustCompile(`^math\.(Exp|Exp2|Expm1|Log|Log2|Log10|Log1p|Pow|Cbrt|Hypot|Erf\w*|L?[Gg]amma|A?([Ss]in|[Cc]os|[Tt]an)(h|2|cos)?|[JY][01n])$|\.(Norm|Exp)Float64$`)
	// exactGonumPattern matches the parts of gonum that round at most once for each result.
	exactGonumPattern = regexp.MustCompile(`^combin\.|^floats\.((Add|Sub|Mul|Div|Scale)(To)?|AddConst|(Max|Min)(Idx)?|Equal|HasNaN)$`)
	// exemptPathPattern matches code that only draws, tests or measures.
	exemptPathPattern = regexp.MustCompile(`^(stages/plot|runner/figure|runner/stage/stagetest|stages/internal/fixture|bench|tools)/|_test\.go$`)
	// exemptUses matches, by file, the uses whose last bits cannot reach a result.
	exemptUses = map[string]string{
		"learn/vec/exp.go":                `^math\.(Log|Pow)$`, // Special values, and integer powers.
		"learn/vec/logarithm.go":          `^math\.Log$`,       // Special values.
		"learn/vec/trigonometry.go":       `^math\.Hypot$`,     // Special values.
		"learn/svm/problem.go":            `^floats\.Norm$`,    // The maximum norm.
		"learn/perceptron/separable.go":   `^(mat|lp)\.`,       // Only a verdict leaves, after its proof is checked.
		"stages/learner/decision_tree.go": `^math\.Cbrt$`,      // Truncated, and never near an integer.
	}
)

// scripts/check-arm64.sh finds the other source of differences, which is fused multiplies and adds.
func TestResultsUseNoArchitectureDependentFunction(t *testing.T) {
	for _, name := range listFiles(t, ".go") {
		if exemptPathPattern.MatchString(name) {
			continue
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path.Join("../..", name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		isGonum := map[string]bool{}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); strings.HasPrefix(imported, "gonum.org/v1/gonum/") {
				isGonum[path.Base(imported)] = true
			}
		}
		for node := range ast.Preorder(file) {
			selector, isSelector := node.(*ast.SelectorExpr)
			if !isSelector {
				continue
			}
			qualifier := ""
			if identifier, isIdentifier := selector.X.(*ast.Ident); isIdentifier {
				qualifier = identifier.Name
			}
			use := qualifier + "." + selector.Sel.Name
			isVariable := variableMathPattern.MatchString(use) || isGonum[qualifier] && !exactGonumPattern.MatchString(use)
			if isVariable && (exemptUses[name] == "" || !regexp.MustCompile(exemptUses[name]).MatchString(use)) {
				t.Errorf("%s:%d: %s depends on the architecture; use learn/vec or learn/distribution", name, files.Position(node.Pos()).Line, use)
			}
		}
	}
}
