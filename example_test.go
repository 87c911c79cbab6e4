package assay_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing"

	"assay"
)

// out is a temporary directory for the examples' results.
var out string

func TestMain(m *testing.M) {
	var err error
	if out, err = os.MkdirTemp("", "assay-example"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)
	if err := os.Setenv("ASSAY_CACHE", out); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func ExampleRun() {
	options := assay.Options{Out: out}
	options.Set = []string{"model.k=3"}
	outcome, err := assay.Run(context.Background(), "testdata/gas-knn.yaml", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Name, outcome.Status, outcome.Overrides)
	// Output: gas-knn complete [model.k=3]
}

func ExamplePredict() {
	ctx := context.Background()
	outcome, err := assay.Run(ctx, "testdata/gas-knn.yaml", assay.Options{Out: out})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := assay.Predict(ctx, outcome.Dir, []string{"data/jiulishan.csv"}, assay.PredictOptions{Level: 0.8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictions.Names())
	fmt.Printf("%d rows, the first predicted as %.2f\n", predictions.Len(), predictions.Column("predicted").Values[0])
	// Output:
	// [sample predicted low high outside_training_range filled_in reason]
	// 30 rows, the first predicted as 24.86
}
