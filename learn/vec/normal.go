package vec

import (
	"math"
	"math/rand/v2"
	"sync"
)

// tailStart is where the bottom layer of the ziggurat gives way to the tail.
const tailStart = 3.442619855899

// zigguratLayer is one of 128 rectangles of equal area that cover the normal density.
type zigguratLayer struct {
	// A 32-bit draw times scale is a value, which is under the density if the draw's magnitude is below threshold.
	threshold int64
	scale     float32
	// density is that at the layer's outer edge, relative to the mode.
	density float32
}

var getZiggurat = sync.OnceValue(func() *[128]zigguratLayer {
	const area, drawRange = 9.91256303526217e-3, 1 << 31
	var layers [128]zigguratLayer
	edge := float64(tailStart)
	bottomWidth := area / Exp(-0.5*edge*edge)
	layers[0] = zigguratLayer{int64(edge / bottomWidth * drawRange), float32(bottomWidth / drawRange), 1}
	for i := len(layers) - 1; i > 0; i-- {
		density, innerEdge := Exp(-0.5*edge*edge), 0.0
		if i > 1 {
			innerEdge = math.Sqrt(-2 * Log(area/edge+density))
		}
		layers[i] = zigguratLayer{int64(innerEdge / edge * drawRange), float32(edge / drawRange), float32(density)}
		edge = innerEdge
	}
	return &layers
})

// DrawNormal returns a standard normal value by the ziggurat method (Marsaglia and Tsang, 2000).
// On every CPU it is the value that rng.NormFloat64 returns on amd64.
func DrawNormal(rng *rand.Rand) float64 {
	layers := getZiggurat()
	for {
		randomBits := rng.Uint64()
		draw, index := int64(int32(randomBits)), randomBits>>32%128
		layer := layers[index]
		x := float64(float64(draw) * float64(layer.scale))
		if max(draw, -draw) < layer.threshold {
			return x
		}
		if index == 0 {
			return math.Copysign(drawNormalTail(rng), x)
		}
		height := layer.density + float32(float32(rng.Float64())*(layers[index-1].density-layer.density))
		if height < float32(Exp(-0.5*x*x)) {
			return x
		}
	}
}

func drawNormalTail(rng *rand.Rand) float64 {
	for {
		excess := float64(-StandardLog(rng.Float64()) * (1 / tailStart))
		if -2*StandardLog(rng.Float64()) >= excess*excess {
			return tailStart + excess
		}
	}
}
