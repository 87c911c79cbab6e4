package svm

import (
	"encoding/csv"
	"os"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"assay/learn"
)

// The expected values are scikit-learn's, for the parameters that the gas paper prints.
func TestGasPapersParameters(t *testing.T) {
	text, err := os.ReadFile("../../data/jiulishan.csv")
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	const rows, train, components, least, most = 30, 20, 5, 6.99, 31.01
	scaled := mat.NewDense(rows, 8, nil) // The gas content, then seven factors.
	for j := range 8 {
		column := make([]float64, rows)
		for i := range column {
			if column[i], err = strconv.ParseFloat(records[1+i][1+j], 64); err != nil {
				t.Fatal(err)
			}
		}
		floats.AddConst(-floats.Min(column), column)
		floats.Scale(2/floats.Max(column), column)
		floats.AddConst(-1, column)
		scaled.SetCol(j, column)
	}
	var pca stat.PC
	var axes mat.Dense
	factors, x := scaled.Slice(0, rows, 1, 8), learn.NewMatrix(rows, components)
	pca.PrincipalComponents(factors, nil)
	pca.VectorsTo(&axes)
	mat.NewDense(rows, components, x.Data).Mul(factors, axes.Slice(0, 7, 0, components))

	p := mustNewProblem(t, x.Slice(0, train), mat.Col(nil, 0, scaled)[:train], 0)
	actual := mustPredict(t, mustFit(t, p, Params{Kernel: Kernel{Gamma: 1.0095}, C: 145.9736, Epsilon: 0.0883}), x.Slice(train, rows)).Y
	for i, expected := range []float64{13.34, 19.54, 19.26, 17.39, 10.56, 17.92, 22.04, 10.04, 18.99, 14.98} {
		if content := least + (actual[i]+1)*(most-least)/2; content < expected-0.01 || content > expected+0.01 {
			t.Errorf("sample %d: %.3f, expected %.2f", train+1+i, content, expected)
		}
	}
}
