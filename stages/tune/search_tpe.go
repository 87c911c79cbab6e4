package tune

import (
	"math"
	"math/rand/v2"

	"assay/learn"
	"assay/learn/search"
	"assay/learn/vec"
	"assay/runner/stage"
)

func init() {
	stage.Register[TPE]("tpe", "A search for tune: the tree-structured Parzen estimator, which tries next where good candidates are dense and poor ones are sparse.")
}

// TPE is the tree-structured Parzen estimator (Bergstra et al., 2011), with multivariate kernels.
type TPE struct {
	Trials  int `opt:"trials" default:"60" min:"1" max:"2000" doc:"The candidates to try."`
	Startup int `opt:"startup" default:"10" min:"2" max:"2000" doc:"How many of them are drawn at random first."`
}

// Plan implements Search.
func (t *TPE) Plan(rng *rand.Rand) search.Plan {
	const proposalCount, goodFraction, maxGoodCount = 24, 0.15, 25
	var tried learn.Matrix
	var losses []float64
	return search.Plan{Points: 1, Iterations: t.Trials, Propose: func(iteration int, point learn.Matrix, fitness []float64) {
		if iteration > 0 {
			tried = learn.Matrix{Rows: iteration, Cols: point.Cols, Data: append(tried.Data, point.Data...)}
			losses = append(losses, fitness[0])
		}
		if iteration < t.Startup {
			drawUniform(point.Data, rng)
			return
		}
		ranking, goodCount := rankByFitness(losses), min(int(math.Ceil(goodFraction*float64(iteration))), maxGoodCount)
		good, poor := tried.TakeRows(ranking[:goodCount]), tried.TakeRows(ranking[goodCount:])
		bandwidth := 0.4 * vec.Pow(float64(iteration), -2/float64(point.Cols+4))
		proposal, bestRatio := make([]float64, point.Cols), math.Inf(-1)
		for range proposalCount {
			drawUniform(proposal, rng)
			if component := rng.IntN(good.Rows + 1); component < good.Rows { // The last one is the uniform prior.
				for j, center := range good.Row(component) {
					proposal[j] = clip(center+float64(bandwidth*vec.DrawNormal(rng)), 0, 1)
				}
			}
			if ratio := estimateDensity(good, proposal, bandwidth) / estimateDensity(poor, proposal, bandwidth); ratio > bestRatio {
				bestRatio = ratio
				copy(point.Data, proposal)
			}
		}
	}}
}

// estimateDensity returns the density at x of a mixture of the uniform prior and a Gaussian at each point.
func estimateDensity(points learn.Matrix, x []float64, bandwidth float64) float64 {
	logPeak, sum := float64(-float64(len(x))*vec.Log(bandwidth*math.Sqrt(2*math.Pi))), 1.0
	for i := range points.Rows {
		squaredDistance := 0.0
		for j, center := range points.Row(i) {
			squaredDistance += float64((x[j] - center) * (x[j] - center))
		}
		sum += vec.Exp(logPeak - squaredDistance/(2*bandwidth*bandwidth))
	}
	return sum / float64(points.Rows+1)
}
