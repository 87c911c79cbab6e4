package audit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/learn/fold"
	"assay/table"
)

// generator builds a random table. Its size, width and noise level depend on the seed.
type generator struct {
	*rand.Rand
	rowCount, featureCount int
	noise                  float64
	columns                []*table.Column
}

func newGenerator(seed int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}
	g.rowCount, g.featureCount, g.noise = []int{120, 240, 600}[seed%3], 3+seed%4, []float64{0.1, 0.3, 0.5}[seed/3%3]
	return g
}

func (g *generator) addColumn(name string, value func(i int) float64) []float64 {
	values := make([]float64, g.rowCount)
	for i := range values {
		values[i] = math.Round(value(i)*1000) / 1000
	}
	g.columns = append(g.columns, table.Numbers(name, values))
	return values
}

func (g *generator) addText(name string, value func(i int) string) {
	texts := make([]string, g.rowCount)
	for i := range texts {
		texts[i] = value(i)
	}
	g.columns = append(g.columns, table.Strings(name, texts))
}

// addMeasurements adds the features and the target y, each with values from its own process.
func (g *generator) addMeasurements(newProcess func() func(i int) float64) {
	for j := range g.featureCount + 1 {
		name, process := fmt.Sprint("x", j), newProcess()
		if j == g.featureCount {
			name = "y"
		}
		g.addColumn(name, func(i int) float64 { return process(i) + g.noise*g.NormFloat64() })
	}
}

func (g *generator) addSeries() {
	g.addMeasurements(func() func(int) float64 {
		state, persistence := 0.0, []float64{0.9, 0.97, 1}[g.IntN(3)]
		return func(int) float64 {
			state = persistence*state + 0.5*g.NormFloat64()
			return state
		}
	})
}

// addGroups gives every measurement a random offset in each group of size consecutive rows.
func (g *generator) addGroups(size int, scale float64) {
	g.addMeasurements(func() func(int) float64 {
		offset := 0.0
		return func(i int) float64 {
			if i%size == 0 {
				offset = scale * g.NormFloat64()
			}
			return offset
		}
	})
}

// addIndependent adds independent rows whose features and target share a latent variable.
func (g *generator) addIndependent(effect func(i int) float64) (target []float64) {
	latent := make([]float64, g.rowCount)
	for i := range latent {
		latent[i] = g.NormFloat64()
	}
	for j := range g.featureCount {
		g.addColumn(fmt.Sprint("x", j), func(i int) float64 { return math.Exp(latent[i]/2) + g.noise*g.NormFloat64() })
	}
	return g.addColumn("y", func(i int) float64 { return latent[i] + effect(i) + g.noise*g.NormFloat64() })
}

func noEffect(int) float64 { return 0 }

func (g *generator) takeRows(rows []int) {
	g.columns, g.rowCount = table.New(g.columns...).Take(rows).Columns, len(rows)
}

func (g *generator) shuffleRows() { g.takeRows(g.Perm(g.rowCount)) }

func (g *generator) sortRows(names ...string) {
	rows := fold.Sequence(g.rowCount)
	for _, name := range slices.Backward(names) {
		values := table.New(g.columns...).Column(name).Values
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	}
	g.takeRows(rows)
}

func (g *generator) addDateParts(parts ...string) {
	start := time.Date(1990+g.IntN(30), time.Month(1+g.IntN(12)), 1+g.IntN(28), 0, 0, 0, 0, time.UTC)
	for _, part := range parts {
		g.addColumn(part, func(i int) float64 {
			date := start.AddDate(0, 0, i)
			return float64(map[string]int{"年": date.Year(), "月": int(date.Month()), "日": date.Day(), "n": date.YearDay()}[part])
		})
	}
}

func (g *generator) addCategory(levelCount int) {
	levels := make([]int, g.rowCount)
	g.addText("rock", func(i int) string {
		levels[i] = g.IntN(levelCount)
		return string(rune('a' + levels[i]))
	})
	g.addIndependent(func(i int) float64 { return 2 * math.Sin(float64(levels[i]*levels[i])) })
}

func (g *generator) addClasses() {
	for i, v := range g.addIndependent(noEffect) {
		g.columns[g.featureCount].Values[i] = max(-1, min(1, math.Round(v)))
	}
}

func summarizeReport(r *Report) string {
	var parts []string
	for _, finding := range r.ListFindings() {
		parts = append(parts, strings.Join(append([]string{finding.Kind}, finding.Columns...), " "))
	}
	if r.Order != nil && r.Order.IsTime {
		parts = append(parts, "time")
	}
	return strings.Join(parts, "; ")
}

func TestFindings(t *testing.T) {
	depth := func(i int) float64 { return 1200 + 0.1524*float64(i) }
	for name, c := range map[string]struct {
		expected string
		generate func(g *generator)
	}{
		"independent":                {"", func(g *generator) { g.addIndependent(noEffect) }},
		"two independent features":   {"", func(g *generator) { g.featureCount = 2; g.addIndependent(noEffect) }},
		"sorted by target":           {"", func(g *generator) { g.addIndependent(noEffect); g.sortRows("y") }},
		"sorted by feature":          {"", func(g *generator) { g.addIndependent(noEffect); g.sortRows("x0") }},
		"sorted by class":            {"", func(g *generator) { g.addClasses(); g.sortRows("y") }},
		"sorted by class, feature":   {"", func(g *generator) { g.addClasses(); g.sortRows("y", "x1") }},
		"category":                   {"", func(g *generator) { g.addCategory(3 + g.IntN(20)) }},
		"sorted by category":         {"", func(g *generator) { g.addCategory(3 + g.IntN(10)); g.sortRows("rock") }},
		"sorted by category, target": {"", func(g *generator) { g.addCategory(4); g.sortRows("rock", "y") }},
		"numbered and sorted by class": {"identifier k", func(g *generator) {
			g.addClasses()
			g.sortRows("y")
			g.addColumn("k", func(i int) float64 { return float64(i + 1) })
		}},
		"integer measurement": {"", func(g *generator) {
			y := g.addIndependent(noEffect)
			g.addColumn("k", func(i int) float64 { return math.Round(5*y[i] + g.NormFloat64()) })
		}},
		"discrete cause": {"", func(g *generator) {
			dose := g.addColumn("k", func(int) float64 { return float64(g.IntN(10)) })
			g.addColumn("y", func(i int) float64 { return 10*dose[i] + g.NormFloat64() })
		}},
		"few discrete features": {"", func(g *generator) {
			for _, name := range []string{"a", "b", "c", "y"} {
				g.addColumn(name, func(int) float64 { return float64(g.IntN(4)) })
			}
		}},
		"factorial design": {"", func(g *generator) {
			g.rowCount = 3 * 4 * 5 * 6
			a := g.addColumn("a", func(i int) float64 { return float64(i / 120) })
			b := g.addColumn("b", func(i int) float64 { return float64(i / 30 % 4) })
			c := g.addColumn("c", func(i int) float64 { return float64(i / 6 % 5) })
			d := g.addColumn("d", func(i int) float64 { return float64(i % 6) })
			g.addColumn("y", func(i int) float64 { return a[i] + b[i]*c[i] + d[i] + g.noise*g.NormFloat64() })
		}},

		"series":          {"series", (*generator).addSeries},
		"unnamed groups":  {"series", func(g *generator) { g.addGroups(20, 2) }},
		"depth":           {"order k; series", func(g *generator) { g.addColumn("k", depth); g.addSeries() }},
		"shuffled depths": {"order k; series", func(g *generator) { g.addColumn("k", depth); g.addSeries(); g.shuffleRows() }},
		"random sample of depths": {"order k; series", func(g *generator) {
			g.rowCount = max(g.rowCount, 240)
			g.addColumn("k", depth)
			g.addSeries()
			g.takeRows(g.Perm(g.rowCount)[:g.rowCount/2])
		}},
		"shuffled layers of one well": {"order k; series", func(g *generator) {
			g.addText("rock", func(i int) string { return string(rune('a' + i/20%2)) })
			g.addColumn("k", depth)
			g.addSeries()
			g.shuffleRows()
		}},
		"uneven depths": {"order k; series", func(g *generator) {
			g.rowCount, g.noise = max(g.rowCount, 240), min(g.noise, 0.3)
			g.addColumn("k", func(i int) float64 { return float64(i) + 0.9*g.Float64() })
			g.addSeries()
		}},
		"serial dates": {"order k; series; time", func(g *generator) {
			g.addColumn("k", func(i int) float64 { return float64(43831 + i) })
			g.addSeries()
		}},
		"date parts":          {"order 年 月 日; series; time", func(g *generator) { g.addDateParts("日", "月", "年"); g.addSeries() }},
		"day of year":         {"order 年 n; series; time", func(g *generator) { g.addDateParts("年", "n"); g.addSeries() }},
		"shuffled date parts": {"order 年 n; series; time", func(g *generator) { g.addDateParts("年", "n"); g.addSeries(); g.shuffleRows() }},

		"coded groups": {"group k", func(g *generator) {
			g.addText("k", func(i int) string { return fmt.Sprint("ZK", i/30) })
			g.addGroups(30, 2)
		}},
		"shuffled numeric groups": {"group k", func(g *generator) {
			g.rowCount = max(g.rowCount, 600)
			g.addColumn("k", func(i int) float64 { return float64(4200000000 + 37*(i/20)) })
			g.addGroups(20, 2)
			g.shuffleRows()
		}},
		"named groups with depths": {"group k; order d", func(g *generator) {
			g.addText("k", func(i int) string { return string(rune('a' + i*3/g.rowCount)) })
			g.addColumn("d", func(i int) float64 { return depth(i % (g.rowCount / 3)) })
			g.addGroups(g.rowCount/3, 2)
		}},
		"shuffled wells with depths": {"group k; order d; series", func(g *generator) {
			g.rowCount = max(g.rowCount, 240)
			g.addText("k", func(i int) string { return string(rune('a' + i*3/g.rowCount)) })
			g.addColumn("d", func(i int) float64 { return depth(i % (g.rowCount / 3)) })
			g.addSeries()
			g.shuffleRows()
		}},
		"sites among many unrelated columns": {"group k", func(g *generator) {
			g.rowCount = max(g.rowCount, 240)
			g.addText("k", func(i int) string { return string(rune('a' + i*15/g.rowCount)) })
			g.addGroups(g.rowCount/15, 2)
			for j := range 10 {
				g.addColumn(fmt.Sprint("z", j), func(int) float64 { return g.NormFloat64() })
			}
			g.shuffleRows()
		}},
		"few similar sites that fix the class": {"group k", func(g *generator) {
			g.rowCount, g.noise = 600, 2
			g.addText("k", func(i int) string { return string(rune('a' + i/100)) })
			g.addGroups(100, 1)
			for i := range g.rowCount {
				g.columns[len(g.columns)-1].Values[i] = float64(i / 100 % 2)
			}
			g.shuffleRows()
		}},
		"ten shuffled sites": {"group k", func(g *generator) {
			g.rowCount = max(g.rowCount, 240)
			g.addText("k", func(i int) string { return string(rune('a' + i*10/g.rowCount)) })
			g.addGroups(g.rowCount/10, 2)
			g.shuffleRows()
		}},
		"shuffled coordinates of sites": {"group k", func(g *generator) {
			g.rowCount = max(g.rowCount, 600)
			g.addColumn("k", func(i int) float64 { return 110 + 5*math.Sin(float64(i/20*(i/20))) })
			g.addGroups(20, 2)
			g.shuffleRows()
		}},

		"duplicates": {"copies", func(g *generator) {
			g.addIndependent(noEffect)
			g.takeRows(slices.Concat(fold.Sequence(g.rowCount), fold.Sequence(min(g.rowCount, 1+g.IntN(2*g.rowCount)))))
		}},
		"replicates": {"copies", func(g *generator) { g.noise /= 20; g.addGroups(2+g.IntN(3), 1) }},
		"replicates of two features": {"copies", func(g *generator) {
			g.rowCount, g.featureCount, g.noise = 120, 2, 0.025
			g.addGroups(2, 1)
			g.shuffleRows()
		}},
		"rounded target": {"target-copy k", func(g *generator) {
			y := g.addIndependent(noEffect)
			g.addColumn("k", func(i int) float64 { return math.Round(32 - 9*y[i]) })
		}},
		"rounded target, and a finer copy": {"target-copy k", func(g *generator) {
			y := g.addIndependent(noEffect)
			g.addColumn("k", func(i int) float64 { return math.Round(32.8 * y[i]) })
			for i := range y {
				y[i] = math.Round(5*y[i]) / 5
			}
		}},
		"exponential of the target": {"target-copy k", func(g *generator) {
			y := g.addIndependent(noEffect)
			g.addColumn("k", func(i int) float64 { return math.Exp(y[i]) })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			// The tests are statistical, so one table in seedCount may have another result.
			const seedCount = 18
			var mismatches []string
			for seed := range seedCount {
				g := newGenerator(seed)
				c.generate(g)
				report, err := Run(t.Context(), table.NewDataset(table.New(g.columns...)).WithRoles(table.Roles{Target: "y"}))
				if err != nil {
					t.Fatal(err)
				}
				if actual := summarizeReport(report); actual != c.expected {
					mismatches = append(mismatches, fmt.Sprintf("seed %d: %q", seed, actual))
				}
			}
			if len(mismatches) > 1 {
				t.Errorf("expected %q, got %v", c.expected, mismatches)
			}
		})
	}
}

func TestDegenerateTables(t *testing.T) {
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 1, 2020, 1e308, -1e308}
	for seed := range 300 {
		g := newGenerator(seed)
		g.rowCount = g.IntN(60)
		for _, name := range []string{"a", "b", "c", "y"} {
			fraction, isCounter := float64(g.IntN(3))/2, g.IntN(2) == 0
			values := g.addColumn(name, func(i int) float64 { return float64(i) })
			for i := range values {
				if g.Float64() < fraction {
					values[i] = special[g.IntN(1+seed%len(special))]
				} else if !isCounter {
					values[i] = g.NormFloat64()
				}
			}
		}
		roles := table.Roles{Target: []string{"y", ""}[seed%2], Group: []string{"a", "", ""}[seed%3], Order: []string{"b", "", "", "", ""}[seed%5]}
		if _, err := Run(t.Context(), table.NewDataset(table.New(g.columns...)).WithRoles(roles)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, size := range [][2]int{{2000, 20}, {20_000, 20}, {200_000, 20}, {2_000_000, 20}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			g := newGenerator(1)
			g.rowCount, g.featureCount = size[0], size[1]
			g.addIndependent(noEffect)
			d := table.NewDataset(table.New(g.columns...)).WithRoles(table.Roles{Target: "y"})
			for b.Loop() {
				if _, err := Run(b.Context(), d); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
