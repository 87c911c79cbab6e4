package boost

import "math"

type weightedValue struct{ value, weight float64 }

// selectQuantile returns the value that minimises the weighted pinball loss, or the midpoint
// if an interval does. It reorders items, and takes linear time on average.
func selectQuantile(items []weightedValue, quantile float64) float64 {
	target := 0.0
	for _, item := range items {
		target += item.weight
	}
	target = float64(target * quantile)
	nextAbove := math.Inf(1) // The least value that is known to exceed all of items.
	for state := uint64(len(items)); ; {
		state = state*6364136223846793005 + 1
		pivot := items[(state>>32)*uint64(len(items))>>32].value
		lessCount, greaterStart, lessWeight, equalWeight, leastGreater := 0, len(items), 0.0, 0.0, nextAbove
		for i := 0; i < greaterStart; {
			switch item := items[i]; {
			case item.value < pivot:
				items[i], items[lessCount] = items[lessCount], item
				lessCount, lessWeight, i = lessCount+1, lessWeight+item.weight, i+1
			case item.value > pivot:
				greaterStart--
				items[i], items[greaterStart], leastGreater = items[greaterStart], item, min(leastGreater, item.value)
			default:
				equalWeight, i = equalWeight+item.weight, i+1
			}
		}
		switch {
		case lessCount > 0 && target <= lessWeight:
			items, nextAbove = items[:lessCount], pivot
		case target > lessWeight+equalWeight && greaterStart < len(items):
			items, target = items[greaterStart:], target-(lessWeight+equalWeight)
		case target == lessWeight+equalWeight && !math.IsInf(leastGreater, 1):
			return (pivot + leastGreater) / 2
		default:
			return pivot
		}
	}
}
