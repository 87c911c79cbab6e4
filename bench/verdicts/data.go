package main

import (
	"math"
	"math/rand/v2"

	"assay/runner/stage"
	"assay/table"
)

func init() { stage.Register[simulatedData]("simulated-data", "Draws one data set of the simulation.") }

const (
	rowCount     = 400
	stationCount = 4
)

// simulatedData draws the variables a, b, irrelevant and noise from one distribution,
// and sets y = a + b + noise/2, or its sign. So a and b are equally good features.
// It does not set the Synthetic mark, under which no claim is evaluated.
type simulatedData struct {
	Seed     int64    `opt:"seed"`
	Classes  bool     `opt:"classes"`
	Features []string `opt:"features"`
	// Groups is the number of groups. Half of each variable's variance lies between them.
	Groups int `opt:"groups"`
	// Ordered adds an order column, along which neighbours have the correlation Rho.
	Ordered bool    `opt:"ordered"`
	Rho     float64 `opt:"rho"`
	// Stations makes stationCount series that share 80% of their variance.
	Stations bool `opt:"stations"`
}

func (*simulatedData) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

func (s *simulatedData) Load(*stage.Env) (*table.Dataset, error) {
	rng := rand.New(rand.NewPCG(uint64(s.Seed), 0))
	group, order := make([]float64, rowCount), make([]float64, rowCount)
	for i := range rowCount {
		switch {
		case s.Stations:
			group[i], order[i] = float64(i%stationCount), float64(i/stationCount)
		case s.Groups > 0: // The last group is about three times as large as the first.
			group[i] = math.Floor(float64(s.Groups) * (math.Sqrt(1+8*float64(i)/rowCount) - 1) / 2)
		default:
			order[i] = float64(i)
		}
	}
	a, b, irrelevant, y := s.drawVariable(rng, group), s.drawVariable(rng, group), s.drawVariable(rng, group), s.drawVariable(rng, group)
	roles := table.Roles{Target: "y", Named: s.Features, Task: table.Regression, TaskStated: true}
	for i, noise := range y {
		y[i] = a[i] + b[i] + noise/2
		if s.Classes {
			y[i], roles.Task = math.Copysign(1, y[i]), table.Classification
		}
	}
	t := table.New(table.Numbers("a", a), table.Numbers("b", b), table.Numbers("irrelevant", irrelevant), table.Numbers("y", y))
	if s.Groups > 0 || s.Stations {
		t.Columns, roles.Group = append(t.Columns, table.Numbers("site", group)), "site"
	}
	if s.Ordered {
		t.Columns, roles.Order = append(t.Columns, table.Numbers("time", order)), "time"
	}
	return table.NewDataset(t).WithRoles(roles), nil
}

// drawVariable returns values of variance 1: a part shared between related rows, and a part of each row's own.
func (s *simulatedData) drawVariable(rng *rand.Rand, group []float64) []float64 {
	values, shared := make([]float64, rowCount), rng.NormFloat64()
	for i := range values {
		sharedVariance, advances := 1.0, true
		if s.Stations {
			sharedVariance, advances = 0.8, group[i] == 0
		} else if s.Groups > 0 {
			sharedVariance, advances = 0.5, i > 0 && group[i] != group[i-1]
		}
		if advances {
			shared = s.Rho*shared + math.Sqrt(1-s.Rho*s.Rho)*rng.NormFloat64()
		}
		values[i] = math.Sqrt(sharedVariance)*shared + math.Sqrt(1-sharedVariance)*rng.NormFloat64()
	}
	return values
}
