package graph_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"assay/internal/par"
	"assay/runner/config"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
	_ "assay/stages"
)

const sharingConfig = `
repeats: 4
stages:
  data:  {use: generate, rows: 80}
  split: {use: split, folds: 2}
  scale: {use: normalize}
  model: {use: knn}
  score: {use: evaluate}
matrix:
  data.seed: [1, 2]
  model.k: [1, 3, 5]
`

func TestSpilledTablesEqualThoseInMemory(t *testing.T) {
	runGraph := func(budget int) *graph.Graph {
		root, err := config.Parse([]byte(sharingConfig), &config.Source{Name: "sharing.yaml"})
		if err != nil {
			t.Fatal(err)
		}
		p, err := plan.New(root, plan.Changes{})
		if err != nil {
			t.Fatal(err)
		}
		g := graph.New(p, nil, "build")
		t.Cleanup(g.SpillTables(budget).Close)
		if err := g.Run(t.Context(), g.Order, nil, func() {}); err != nil {
			t.Fatal(err)
		}
		return g
	}
	inMemory, spilled, spilledCount := runGraph(1<<30), runGraph(0), 0
	for i, n := range spilled.Nodes {
		expected, _ := stage.Marshal(inMemory.Nodes[i].Record.Report.Tables)
		if actual, _ := stage.Marshal(n.Record.Report.ListTables()); !bytes.Equal(actual, expected) {
			t.Fatalf("the tables of %s differ in repeat %d", n.Stage.Name, n.Trial.Repeat)
		}
		if n.Record.Report.Tables == nil && n.Record.Report.Table("predictions") != nil {
			spilledCount++
		}
	}
	if expected := 6 * 3 * 2; spilledCount != expected || spilled.Spill.Err() != nil {
		t.Errorf("%d tables were spilled, expected %d: %v", spilledCount, expected, spilled.Spill.Err())
	}
}

// TestPartitionedEqualsLocal computes each phase's tasks in a random order on two
// workers of four cores, which have only the serialized config.
func TestPartitionedEqualsLocal(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := config.Parse([]byte(sharingConfig), &config.Source{Name: "sharing.yaml"})
	check(err)
	build := func(root *config.Node) *graph.Graph {
		p, err := plan.New(root, plan.Changes{})
		check(err)
		return graph.New(p, nil, "build")
	}
	ctx, whole := par.WithLimit(t.Context(), 8), build(root)
	check(whole.Run(ctx, whole.Order, nil, func() {}))

	serialized := whole.Plan.Config.Serialize()
	client := build(serialized.Deserialize())
	d := client.Partition()
	if len(d.Phases) != 2 || len(d.Phases[0]) != 2*(8+1) || len(d.Phases[1]) != 6*(8+1) || client.Digest() != whole.Digest() {
		t.Fatalf("the phases are %v", d.Phases)
	}
	workers := []*graph.Scheduler{build(serialized.Deserialize()).NewScheduler(d), build(serialized.Deserialize()).NewScheduler(d)}
	for _, phase := range d.Phases {
		order, results := rand.New(rand.NewPCG(1, 2)).Perm(len(phase)), make([][]graph.Encoded, len(phase))
		check(par.For(ctx, len(phase), func(_, i int) (err error) {
			results[i], err = workers[i%2].Compute(ctx, phase[order[i]])
			return err
		}))
		for _, records := range results {
			for _, e := range records {
				check(client.Import(e, nil))
				check(workers[0].Import(e))
				check(workers[1].Import(e))
			}
		}
	}
	encodeWithoutTime := func(n *graph.Node) []byte {
		n.Record.Seconds = 0
		data, err := stage.Marshal(n.Record)
		check(err)
		return data
	}
	for i, n := range client.Nodes {
		if n.Record.Failure != nil || !bytes.Equal(encodeWithoutTime(n), encodeWithoutTime(whole.Nodes[i])) {
			t.Fatalf("%s in repeat %d has another Record:\n%q\n%q", n.Stage.Name, n.Trial.Repeat, encodeWithoutTime(n), encodeWithoutTime(whole.Nodes[i]))
		}
	}
}
