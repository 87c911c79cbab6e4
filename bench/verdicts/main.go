// Verdicts measures how often a `beats` claim gets a verdict between two equally good
// feature sets, and how often it finds a large real difference. Each data set goes
// through the planner, the graph and the analysis, as in `assay run`.
//
// It prints a Markdown table, and exits 1 if a rate misses its limit.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"assay/internal/grid"
	"assay/internal/par"
)

const (
	maxFalseRate = 0.08
	minPower     = 0.8
)

func main() {
	nullCount := flag.Int("null", 500, "data sets with no difference, for each experiment")
	powerCount := flag.Int("power", 100, "data sets with a large difference, for each experiment")
	firstSeed := flag.Int("seed", 1, "the first data set's seed")
	only := flag.String("only", "", "run only the scenarios whose description of the rows contains this text")
	flag.Parse()
	log.SetFlags(0)
	debug.SetGCPercent(2000) // The live heap is tiny, so the default collects very often.
	ctx := par.WithLimit(context.Background(), runtime.GOMAXPROCS(0))
	g := grid.New("Rows", "Split", "Quantity", "Classes", "Quantity, 2 repeats", "Classes, 2 repeats")
	missCount := 0
	for experiments := range slices.Chunk(listExperiments(slices.Concat(scenarios, sparseScenarios)), len(g.Header)-2) {
		if !strings.Contains(experiments[0].rows, *only) {
			continue
		}
		row := []string{experiments[0].rows, experiments[0].splitOptions}
		for _, e := range experiments {
			falseRate, power, err := e.measureRates(ctx, *firstSeed, *nullCount, *powerCount)
			if err != nil {
				log.Fatal(err)
			}
			if falseRate > maxFalseRate || power < minPower && !slices.Contains(sparseScenarios, e.scenario) {
				missCount++
			}
			row = append(row, fmt.Sprintf("%.1f / %.0f", 100*falseRate, 100*power))
		}
		g.Add(row...)
	}
	fmt.Print("False verdicts / power, in percent.\n\n", g.Markdown())
	if missCount > 0 {
		log.Fatalf("%d experiments have a false verdict rate above %v, or power below %v", missCount, maxFalseRate, minPower)
	}
}
