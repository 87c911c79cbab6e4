// Package season fits the seasonal mean of each of several series, as a sum of harmonics.
package season

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/vec"
)

const (
	// MaxHarmonics resolves the months of a year.
	MaxHarmonics = 6
	// defaultHarmonics is used where no series is long enough to choose their number.
	defaultHarmonics = 2
	// A time is rounded to one of phaseCount phases, so that a fit costs one pass over the rows.
	phaseCount = 360
	maxTerms   = 1 + 2*MaxHarmonics
	// penalty keeps harmonics that the phases cannot tell apart from growing.
	penalty = 1e-7
)

// getBasis returns, for each phase, 1 and then the sine and the cosine of each harmonic.
var getBasis = sync.OnceValue(func() *[phaseCount][maxTerms]float64 {
	basis := new([phaseCount][maxTerms]float64)
	for phase := range basis {
		basis[phase][0] = 1
		for k := 1; k <= MaxHarmonics; k++ {
			angle := 2 * math.Pi * float64(k*phase) / phaseCount
			basis[phase][2*k-1], basis[phase][2*k] = vec.Sin(angle), vec.Cos(angle)
		}
	}
	return basis
})

// Climatology is a sum of cycles, each fitted to what those before it left.
type Climatology struct {
	Cycles []Cycle `cbor:"Cycles"`
}

// Cycle is the harmonics of one period. A period of 0 has only the mean.
type Cycle struct {
	Period float64 `cbor:"Period"`
	// Coefficients holds those of each series, or none for a series that had no value.
	Coefficients [][]float64 `cbor:"Coefficients"`
	// Pooled is their mean, and serves for any other series.
	Pooled []float64 `cbor:"Pooled"`
}

// Fit fits values against times by least squares. series lists the rows of each series, and
// rows that are not finite are skipped. All series get the number of harmonics that best
// predicts odd cycles from even ones and the reverse, but no more than their phases determine.
func Fit(series [][]int, times, values, periods []float64) Climatology {
	if len(periods) == 0 {
		periods = []float64{0}
	}
	var c Climatology
	for _, period := range periods {
		halves := make([][2]normalEquations, len(series))
		for s, rows := range series {
			var bins [2]phaseSums
			for _, row := range rows {
				if v := values[row] - c.Evaluate(s, times[row]); v-v == 0 && times[row]-times[row] == 0 {
					phase, cycleIndex := locatePhase(times[row], period)
					bins[cycleIndex&1].counts[phase]++
					bins[cycleIndex&1].sums[phase] += v
				}
			}
			halves[s] = [2]normalEquations{bins[0].buildEquations(), bins[1].buildEquations()}
		}
		c.Cycles = append(c.Cycles, fitCycle(period, halves))
	}
	return c
}

func fitCycle(period float64, halves [][2]normalEquations) Cycle {
	cycle := Cycle{Period: period, Coefficients: make([][]float64, len(halves))}
	harmonicCount, fittedCount := chooseHarmonicCount(halves), 0.0
	pooled := make([]float64, 1+2*harmonicCount)
	for s, pair := range halves {
		whole := pair[0]
		whole.add(&pair[1])
		if whole.gram[0] > 0 {
			cycle.Coefficients[s] = whole.solve(harmonicCount)
			floats.Add(pooled[:len(cycle.Coefficients[s])], cycle.Coefficients[s])
			fittedCount++
		}
	}
	floats.Scale(1/max(fittedCount, 1), pooled)
	cycle.Pooled = pooled
	return cycle
}

func chooseHarmonicCount(halves [][2]normalEquations) int {
	var losses [MaxHarmonics + 1]float64
	isChosen := false
	for s := range halves {
		even, odd := &halves[s][0], &halves[s][1]
		if even.countResolvableHarmonics() == 0 || odd.countResolvableHarmonics() == 0 {
			continue
		}
		isChosen = true
		for k := range losses {
			losses[k] += even.computeLoss(odd.solve(k)) + odd.computeLoss(even.solve(k))
		}
	}
	if !isChosen {
		return defaultHarmonics
	}
	return floats.MinIdx(losses[:])
}

// Evaluate returns the seasonal mean of a series at a time. A negative index stands for an unknown series.
func (c Climatology) Evaluate(series int, time float64) (mean float64) {
	if time-time != 0 {
		return math.NaN()
	}
	for _, cycle := range c.Cycles {
		coefficients := cycle.Pooled
		if series >= 0 && len(cycle.Coefficients[series]) > 0 {
			coefficients = cycle.Coefficients[series]
		}
		phase, _ := locatePhase(time, cycle.Period)
		terms := &getBasis()[phase]
		for j, coefficient := range coefficients {
			mean += float64(coefficient * terms[j])
		}
	}
	return mean
}

// locatePhase returns the phase of a finite time, and the index of its cycle.
func locatePhase(time, period float64) (phase, cycleIndex int) {
	position := time / period
	if !(math.Abs(position) < math.MaxInt32) {
		return 0, 0
	}
	whole := math.Floor(position)
	return int(float64((position-whole)*phaseCount)+0.5) % phaseCount, int(whole)
}

// phaseSums holds the number and the sum of the values at each phase.
type phaseSums struct{ counts, sums [phaseCount]float64 }

// normalEquations is the least-squares problem of MaxHarmonics. Its leading block is that of fewer.
type normalEquations struct {
	// gram holds the upper triangle, row by row.
	gram       [maxTerms * maxTerms]float64
	moments    [maxTerms]float64
	isObserved [phaseCount]bool
}

func (p *phaseSums) buildEquations() (e normalEquations) {
	for phase, count := range p.counts {
		if count == 0 {
			continue
		}
		terms := &getBasis()[phase]
		e.isObserved[phase] = true
		for i, term := range terms {
			e.moments[i] += float64(term * p.sums[phase])
			for j := i; j < maxTerms; j++ {
				e.gram[i*maxTerms+j] += float64(count * term * terms[j])
			}
		}
	}
	return e
}

func (e *normalEquations) add(other *normalEquations) {
	floats.Add(e.gram[:], other.gram[:])
	floats.Add(e.moments[:], other.moments[:])
	for phase, isObserved := range other.isObserved {
		e.isObserved[phase] = e.isObserved[phase] || isObserved
	}
}

// countResolvableHarmonics returns the number of harmonics whose half period spans the longest
// interval between observed phases. More could oscillate freely within it.
func (e *normalEquations) countResolvableHarmonics() int {
	first := slices.Index(e.isObserved[:], true)
	if first < 0 {
		return 0
	}
	longest, previous := 0, first
	for phase := first + 1; phase <= first+phaseCount; phase++ {
		if e.isObserved[phase%phaseCount] {
			longest, previous = max(longest, phase-previous), phase
		}
	}
	return min(phaseCount/(2*longest), MaxHarmonics)
}

// solve returns the coefficients of at most harmonicCount harmonics. There is at least one value.
func (e *normalEquations) solve(harmonicCount int) []float64 {
	n, count := 1+2*min(harmonicCount, e.countResolvableHarmonics()), e.gram[0]
	gram := learn.NewMatrix(n, n)
	for i := range n {
		for j := range i + 1 {
			gram.Row(i)[j] = e.gram[j*maxTerms+i]
		}
		if i > 0 {
			gram.Row(i)[i] += float64(penalty * count)
		}
	}
	cholesky, err := vec.FactorCholesky(context.Background(), gram)
	if err != nil {
		return []float64{e.moments[0] / count}
	}
	coefficients := slices.Clone(e.moments[:n])
	cholesky.Solve(coefficients)
	return coefficients
}

// computeLoss returns the sum of squared errors, less the sum of squared values.
func (e *normalEquations) computeLoss(coefficients []float64) (loss float64) {
	for i, a := range coefficients {
		sum := float64(a*e.gram[i*maxTerms+i]) - float64(2*e.moments[i])
		for j := i + 1; j < len(coefficients); j++ {
			sum += float64(2 * coefficients[j] * e.gram[i*maxTerms+j])
		}
		loss += float64(a * sum)
	}
	return loss
}
